package textfile

import (
	"strings"
	"testing"
)

func TestDecode(t *testing.T) {
	for saved, want := range map[string]string{
		"":                                  "",
		"é\nb":                              "é\nb",
		"\xef\xbb\xbfé\r\nb\r\n":            "é\nb\n",
		"\xff\xfe\xe9\x00\r\x00\n\x00b\x00": "é\nb",
		"\xfe\xff\x00\xe9\x00\n\x00b":       "é\nb",
		"'a\r\nb'\n":                        "'a\r\nb'\n",
	} {
		if got, err := Decode([]byte(saved)); got != want || err != nil {
			t.Errorf("Decode(%q) = %q, %v; want %q", saved, got, err, want)
		}
	}
}

func TestDecodeNamesTheLineThatIsNotText(t *testing.T) {
	for saved, want := range map[string]string{
		"a\r\nb\r\ncaf\xe9 au lait\n":             "line 3 ",
		"\xef\xbb\xbfa\ncaf\xe9":                  "line 2 ",
		"a\x00\n\x00":                             "line 1 ",
		strings.Repeat("a\n", 9000) + "\xe9 \n\n": "line 9001 ",
	} {
		if _, err := Decode([]byte(saved)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestDecodeAs(t *testing.T) {
	for _, test := range [][3]string{
		{"caf\xe9 \x80\r\n", "windows-1252", "café €\n"},
		{"\xef\xbb\xbfé", "windows-1252", "é"},
		{"\xe9\x00", "utf-16le", "é"},
		{"\n\xe9", "utf-8", "line 2 is not UTF-8 text: save the file as UTF-8"},
		{"a\n\x81", "shift_jis", "line 2 is not shift_jis text"},
		{"a\x00", "windows-1252", "line 1 is not windows-1252 text"},
		{"a", "ansi?", `unknown encoding "ansi?": write one such as 'windows-1252' or 'utf-16le'`},
	} {
		got, err := DecodeAs([]byte(test[0]), test[1])
		if err != nil {
			got = err.Error()
		}
		if got != test[2] {
			t.Errorf("%q as %s: got %q, want %q", test[0], test[1], got, test[2])
		}
	}
}
