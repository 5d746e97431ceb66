package config

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/scant-sql/scant/connector"
)

func load(t *testing.T, text string) (*File, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.WriteFile(FileName, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(FileName)
}

// versionOne must be read the same way by every release.
const versionOne = `version = 1
[sources]
z = "sqlite:café.db"
a = "postgres://me:${SCANT_TEST_UNSET}@127.0.0.1/shop"
[settings]
threads = 2
python.timeout = "30s"
"python.workers" = 3
temp_directory = "spill"
[views]
prices = """
SELECT '€ $${x}
' AS sign"""
`

func TestVersionOneAsAnyEditorSavesIt(t *testing.T) {
	for name, saved := range map[string]encoding.Encoding{
		"UTF-8": unicode.UTF8, "BOM": unicode.UTF8BOM, "Windows-1252": charmap.Windows1252,
		"UTF-16LE": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "UTF-16BE": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		for _, end := range []string{"\n", "\r\n"} {
			text, err := saved.NewEncoder().String(strings.ReplaceAll(versionOne, "\n", end))
			if err != nil {
				t.Fatal(err)
			}
			f, err := load(t, text)
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			got := []string{f.Sources[0].Name, f.Sources[0].url, f.Sources[1].Name, f.Views[0].SQL}
			for _, s := range f.Settings {
				got = append(got, s.Name+"="+s.Value)
			}
			want := []string{
				"z", "sqlite:café.db", "a", "SELECT '€ ${x}\n' AS sign",
				"threads=2", "python.timeout=30s", "python.workers=3", "temp_directory=" + filepath.Join(f.Dir, "spill"),
			}
			if !slices.Equal(got, want) || f.Views[0].Line != 11 || (len(f.Warnings) > 0) != (name == "Windows-1252") {
				t.Errorf("%s: got %q with the view on line %d and the warnings %q", name, got, f.Views[0].Line, f.Warnings)
			}
			_, err = f.Sources[1].Open().Begin(t.Context(), connector.Query{})
			if want := "scant.toml:4: the environment variable SCANT_TEST_UNSET is not set"; err == nil || err.Error() != want {
				t.Errorf("%s: got %v, want %s", name, err, want)
			}
		}
	}
}

func TestErrorsHaveTheLineAndNoSecret(t *testing.T) {
	t.Setenv("SECRET", "hunter2")
	for text, want := range map[string]string{
		"\n[source]\npg = 'hunter2'":                       `:2: unknown key "source"`,
		"[serve]\n\npasword = 'hunter2'":                   `:3: unknown key "serve.pasword"`,
		"version = 2\nnew = 'hunter2'":                     ":1: the file has format version 2",
		"version = 'hunter2'":                              ":1: version cannot be a TOML string",
		"sources = 'hunter2'":                              ":1: sources cannot be a TOML string",
		"[[sources]]\nurl = 'hunter2'":                     ":1: sources cannot be a TOML array",
		"[sources.pg]\nurl = 'hunter2'":                    `:1: source "pg": write it under [sources]`,
		"[sources]\npg = postgres://me:hunter2@h":          ":2: this is not a value",
		"[sources]\npg = “postgres://me:hunter2@h”":        ":2: this is not a value",
		"[sources]\npg = \"postgres://me:\"hunter2@h\"":    ":2: this is not valid TOML: expected newline",
		"[sources]\npg = 'postgres://me:hunter2@h":         ":2: this is not valid TOML",
		"[sources]\na = 'hunter2'\na = 'hunter2'":          ":3: this is not valid TOML",
		"[sources]\na = \"sqlite:C:\\data\\hunter2\"":      `:2: between double quotes a \`,
		"[sources]\na = \"sqlite:C:\\Users\\hunter2\"":     `:2: between double quotes a \`,
		"[sources]\na = \"sqlite:hunter2\\new.db\"":        `:2: source "a": its URL holds a control character; between`,
		"[sources]\na = 'mysql://me:${hunter2@h'":          `:2: source "a": write an environment variable as ${NAME}`,
		"[settings]\n\npython.timout = 'hunter2'":          ":3: unknown setting python.timout",
		"[settings]\npostgres = {connections='${SECRET}'}": ":2: ",
		"[settings]\npython.workers = '${SECRET}'":         ":2: setting python.workers: it does not take the value from ${SECRET}",
		"[settings]\nthreads = '${SCANT_TEST_UNSET}'":      ":2: setting threads: the environment variable SCANT_TEST_UNSET is not set",
		"[settings]\nthreads = ['hunter2']":                ":2: setting threads: its value must be",
		"[views]\nv = \"SELECT '${SECRET}'\"":              `:2: view "v": a view cannot hold ${NAME}`,
		"[views]\na.b = 'SELECT 1'":                        `:2: view "a": write it under [views]`,
		"# hunter2\n\x00":                                  ": line 2 is not UTF-8",
	} {
		_, err := load(t, text)
		if err == nil || !strings.HasPrefix(err.Error(), FileName+want) || strings.Contains(err.Error(), "hunter2") || strings.Contains(err.Error(), "U+") {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestAVariableStaysOnePartOfAURL(t *testing.T) {
	t.Setenv("V", "")
	t.Setenv("HOST", "[::1]:5433")
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.StringOf(rapid.RuneFrom([]rune("@/%:?#&=+ ${}\\'\"aé0\n"))).Draw(t, "value")
		if err := os.Setenv("V", value); err != nil {
			t.Fatal(err)
		}
		text, err := ExpandURL("postgres://${V}:${V}@${HOST}/${V}?application_name=${V}&x=1")
		if err != nil {
			t.Fatal(err)
		}
		address, err := url.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		password, _ := address.User.Password()
		got := []string{address.User.Username(), password, address.Host, address.Path, address.Query().Get("application_name")}
		if want := []string{value, value, "[::1]:5433", "/" + value, value}; !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestAWholeURLOrAPathIsNotEncoded(t *testing.T) {
	t.Setenv("URL", "postgres://me:a%40b@h/d")
	t.Setenv("V", "a b/c")
	for template, want := range map[string]string{
		"${URL}":                           "postgres://me:a%40b@h/d",
		"${URL}?password=${V}":             "postgres://me:a%40b@h/d?password=a%20b%2Fc",
		"sqlite:${V}.db":                   "sqlite:a b/c.db",
		"sqlite://${V}.db":                 "sqlite://a b/c.db",
		"paimon:s3://b/${V}?endpoint=${V}": "paimon:s3://b/a b/c?endpoint=a%20b%2Fc",
		"mysql://me:$${V}$@h":              "mysql://me:${V}$@h",
	} {
		if got, err := ExpandURL(template); got != want {
			t.Errorf("%s: got %s and %v, want %s", template, got, err, want)
		}
	}
}
