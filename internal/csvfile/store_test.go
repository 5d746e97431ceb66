package csvfile

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func save(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func newStore(t testing.TB) *Store {
	t.Setenv("TMPDIR", t.TempDir())
	return NewStore()
}

// outcome says how a file is read: as it is, with the options that are not the usual ones, or as the text of its copy.
func outcome(t *testing.T, name, content, options string) string {
	t.Helper()
	request := Request{Paths: []string{save(t, name, content)}, Rows: AllRows}
	if err := json.Unmarshal([]byte("{"+options+"}"), &request.Options); err != nil {
		t.Fatal(err)
	}
	reading, err := newStore(t).Read(t.Context(), request)
	if err != nil {
		return "error: " + strings.TrimPrefix(err.Error(), request.Paths[0]+": ")
	}
	if len(reading.Warnings) > 0 {
		return "warning: " + strings.TrimPrefix(reading.Warnings[0], request.Paths[0]+": ")
	}
	if reading.Paths[0] != request.Paths[0] {
		copied, err := os.ReadFile(reading.Paths[0])
		if err != nil {
			t.Fatal(err)
		}
		return string(copied)
	}
	usual := map[string]string{"delim": "','", "quote": `'"'`, "escape": `'"'`, "comment": "''", "skip": "0"}
	result := "as it is"
	for _, name := range slices.Sorted(maps.Keys(reading.Add)) {
		if reading.Add[name] != usual[name] {
			result += " " + name + "=" + reading.Add[name]
		}
	}
	return result
}

type example struct{ content, options, want string }

// check takes a want that ends in … for the start of the outcome.
func check(t *testing.T, examples []example) {
	t.Helper()
	for _, e := range examples {
		got := outcome(t, "x.csv", e.content, e.options)
		if start, isStart := strings.CutSuffix(e.want, "…"); got != e.want && (!isStart || !strings.HasPrefix(got, start)) {
			t.Errorf("%.200q with {%s}:\n got %.300q\nwant %.300q", e.content, e.options, got, e.want)
		}
	}
}

func TestCleanFilesAreLeftAsTheyAre(t *testing.T) {
	for _, content := range []string{
		"", "a,b", "a,b\r\n1,2\r\n", "a,b\r1,2\r", "\ufeffa,b\n1,2\n", "1,2\n3,4\n", "a,b\n1,2\n\n3,4\n\n",
		"a,b\n1.234,2024-01-02\n", "a,b\n\"x\ny\",\"say \"\"hi\"\"\"\n", ",name\nx,Ann\n", "id,,x\n1,a,b\n", "#,name\n1,a\n",
		"a,b\n5\" disk,O'Neil\n", "zip,n\n01234,1\n20095,2\n", "ip\n192.168.100.200\n10.100.100.100\n", "id,n\nTotal,5\n",
		"phone,n\n171 234 567,1\n", "kind,n\nsmall,1\nTotal,2\n", "name,2023,2024\nx,1,2\n", "a,b\nx;y,z\nu;v,w\n", "n\n1.234\n",
		"a,b\n#3,z\nx,y\n", "a,b\n'tis,x\n'til then,y\n",
	} {
		check(t, []example{{content, "", "as it is"}})
	}
}

func TestDialects(t *testing.T) {
	check(t, []example{
		{"a;b\n1;x, y\n", "", "as it is delim=';'"},
		{"1,5;2,5\n3,5;4,5\n", "", "as it is decimal_separator=',' delim=';'"},
		{"a\tb\n\"5\" disk\tx\n", "", "as it is delim='\t' escape='' quote=''"},
		{"a,b\n\"x \\\"y\\\"\",1\n", "", `as it is escape='\'`},
		{"a,b\n'x,y',1\n", "", "as it is escape='''' quote=''''"},
		{"sep=|\na,x|b\n1|2\n", "", "as it is delim='|' skip=1"},
		{"name\nAnn\nDoe, Jane\nBob\n", "", "as it is delim=';'"},
		{"n\n1,5\n2,5\n", "", "as it is decimal_separator=',' delim=';'"},
		{"a, b\n1, x\n", "", "a,b\n1,x\n"},
		{"a;b\r\n1;x,y\n", "", "a,b\n1,\"x,y\"\n"},
		{"a,b,\n1,2,\n", "", "a,b\n1,2\n"},
		{"a,b\n1,2,\n3,4,\n", "", "a,b\n1,2\n3,4\n"},
		{"a::b\n1::2\n::\n", `"delim": "::"`, "a::b\n1::2\n"},
		{"a,b\n1,2\n3\n", "", `error: line 3 ("3") has 1 field, and line 1 has 2…`},
		{"a,b\n3,4,5\n6,7,8\n", "", `error: line 2 ("3,4,5") has 3 fields, and line 1 has 2…`},
		{"a,b\n1,2\n3\n", `"null_padding": true`, "as it is"},
		{"a,b\n1,2\n3,\"x", "", `error: line 3 ("3,\"x") has a quote…`},
	})
}

func TestATSVFileOfOneColumnKeepsItsCommas(t *testing.T) {
	for content, want := range map[string]string{
		"name\nDoe, Jane\nRoe, Joe\n": "as it is delim='\t'",
		"tags\na,b,c\nd,e,f\n":        "as it is delim='\t'",
		"a,b\n1,2\n":                  "as it is", // DuckDB itself writes these.
	} {
		if got := outcome(t, "x.TSV", content, ""); got != want {
			t.Errorf("%q: got %q, want %q", content, got, want)
		}
	}
}

func TestEncodings(t *testing.T) {
	check(t, []example{
		{"\xff\xfea\x00\t\x00b\x00\n\x00\xe9\x00\t\x001\x00", "", "a,b\né,1\n"},
		{"a,b\ncaf\xe9,\x80\n", `"encoding": "windows-1252"`, "a,b\ncafé,€\n"},
		{"a,b\ncaf\xe9,1\n", "", `error: line 2 has "caf\xe9", which is not UTF-8: name the file's encoding, such as encoding = 'windows-1252'…`},
		{"a\x00,\x00b\x00", "", "error: line 1 is not UTF-8 text…"},
		{"a\x00,\x00b\x00", `"encoding": "utf-16le"`, "a,b\n"},
		{"a,b\n", `"encoding": "klingon"`, `error: unknown encoding "klingon"…`},
	})
}

func TestThreeNumbersThatAreNoDate(t *testing.T) {
	check(t, []example{
		{"v,n\n1.2.10,1\n2024.1.2,2\n", "", "as it is dateformat='%Y-%m-%d' header=true types={'v': 'VARCHAR'}"},
		{"v,n\n1.2.10,1\n", "", `warning: line 2 has "1.2.10" in column "v", which is read as text, as it could be a version: set dateformat…`},
		{"v,n\n1.2.10,1\n", `"types": {"v": "VARCHAR"}`, "as it is"},
		{"3-2-1\n1-2-3\n", "", "as it is dateformat='%Y-%m-%d' header=false types={'column0': 'VARCHAR'}"},
		{"NA,n\n3-2-1,1\n", `"nullstr": "NA"`, `warning: line 2 has "3-2-1" in column "NA", which may be read as a date…`},
		{"v,v\n3-2-1,1\n", "", `warning: line 2 has "3-2-1" in column "v", which may be read as a date…`},
	})
}

func TestTitlesEmptyRowsAndTotals(t *testing.T) {
	check(t, []example{
		{"Sales\n\na,b\n1,2\n", "", "as it is skip=2"},
		{"Sales,,\n,,\na,b,c\nx,y,z\n", "", "as it is skip=2"},
		{"Sales, March\n\na,b,c\n1,2,3\n", "", "as it is skip=2"},
		{"# From: shop\n# To: you\na,b\nx,y\n", "", "as it is skip=2"},
		{"Who,,What,\na,b,c,d\nx,y,1,2\n", "", "as it is skip=1"},
		{"Sales\n\nn\n1\n2\n", "", "as it is skip=2"},
		{"Sales\n\nname\nAnn\n", "", `error: line 1 ("Sales") could be the header, or a title above line 3: set skip = 2 if it is a title, and skip = 0 if not`},
		{"name\nDoe, Jane\nRoe, Ann\n", "", `error: line 1 ("name") could be the header…`},
		{"Sales,,\na,b,c\n1,2,3\n", `"skip": 0`, "as it is"},
		{"a;b\n1;2\n;\n\"\";\"\"\n  \n3;4\n;\n", "", "a,b\n1,2\n3,4\n"},
		{"a;b\n1;2\n;\n\n3;4\n", `"keep_empty_rows": true`, "a,b\n1,2\n,\n,\n3,4\n"},
		{"n\n1\n\n\"\"\n2\n", "", "n\n1\n2\n"},
		{"n\nx\n\"\"\n", `"allow_quoted_nulls": false`, "as it is"},
		{"Sales\n\"\"\nn\n1\n2\n", "", "as it is skip=2"},
		{"```csv\nn\n1\n```\n", "", "error: line 1 is a Markdown code fence…"},
		{"a,b\n", `"keep_empty_rows": "maybe"`, "error: the option keep_empty_rows takes true or false"},
		{"a,b\n1,2\n# checked\n3,4\n", "", "a,b\n1,2\n3,4\n"},
		{"a,b,c\n1,2,3\n## up, down\n", "", "a,b,c\n1,2,3\n"},
		{"id,n\n1,2\nTotal,2\n", "", `error: line 3 ("Total,2") looks like a total…`},
		{"id,n\n1,2\nTotal,2\n,\n", `"keep_total_row": false`, "id,n\n1,2\n"},
		{"id,n\n1,2\nTotal,2\n", `"keep_total_row": true`, "as it is"},
	})
}

func TestNumbers(t *testing.T) {
	check(t, []example{
		{"a;b\n1.234,5;1.200\n-2,5e3;7\n", "", "a,b\n1234.5,1200\n-2.5e3,7\n"},
		{"a;b\n1,5;1.200\n", "", "a,b\n1.5,1200\n"},
		{"a;b\n1.5;1.200\n", "", "as it is delim=';'"},
		{"a,b\n\"1,234.5\",\"1,200\"\n", "", "a,b\n1234.5,1200\n"},
		{"a;b;c\n1\u00a0234,5;1'200;−3\n(2,5);1;4,5-\n", "", "a,b,c\n1234.5,1200,-3\n-2.5,1,-4.5\n"},
		{"a;b\n1,5;n/a\nn/a;2.5\n", `"nullstr": "n/a"`, "a,b\n1.5,n/a\nn/a,2.5\n"},
		{"a;b\n1,5;1.200\n", `"types": {"B": "varchar"}`, "as it is decimal_separator=',' delim=';'"},
		{"a;b\n1,5;1.200\n", `"all_varchar": true`, "as it is delim=';'"},
		{"a;b\nx;1.234\n", "", `error: line 2 has "1.234" in column "b", where the mark could be decimal or group thousands: set decimal_separator = '.' or decimal_separator = ','`},
		{"a\tb\nx\t1.200\ny\t7\n", "", `error: line 2 has "1.200" in column "b"…`},
		{"a\tb\nx\t1.200\ny\t7.000\n", "", "as it is delim='\t'"},
		{"a,b\nx,\"1,234\"\n", "", `error: line 2 has "1,234" in column "b"…`},
		{"a;b\nx;1.234\n", `"decimal_separator": "."`, "as it is delim=';'"},
		{"a;b\nx;1.234\ny;2,5\n", `"decimal_separator": ","`, "a,b\nx,1234\ny,\"2,5\"\n"},
		{"a;b\nx;1.5\ny;2,5\n", "", `error: line 2 has "1.5" in column "b" and line 3 has "2,5"…`},
		{"a,b\n1.5,\"1,2\"\n", "", `warning: line 2 has "1,2" in column "b", which is read as text…`},
		{"a,b\n1,1\n2,2\n3,#REF!\n4,4\n", "", `warning: line 4 has "#REF!" in column "b", so its numbers are read as text…`},
		{"a,b\n1,$1.50\n", "", `warning: line 2 has "$1.50" in column "b"…`},
		{"id,due_date\n1,45293\n", "", `warning: line 2 has "45293" in column "due_date"…`},
	})
}

func TestDates(t *testing.T) {
	check(t, []example{
		{"a,b\n01/02/2024,1\n13/02/2024,2\n", "", "as it is dateformat='%d/%m/%Y'"},
		{"a,b\n1/2/2024,2/13/2024 7:05\n", "", "as it is dateformat='%m/%d/%Y' timestampformat='%m/%d/%Y %H:%M'"},
		{"a,b\n01.02.2024,1\n", "", "as it is dateformat='%d.%m.%Y'"},
		{"a,b\n01/01/2024,1\n", "", "as it is dateformat='%d/%m/%Y'"},
		{"a,b\n13/02/2024,2024-01-02\n", "", "a,b\n2024-02-13,2024-01-02\n"},
		{"a,b,c\n2 Jan 2024,\"March 3rd, 2024\",04-SEP-99\n", "", "a,b,c\n2024-01-02,2024-03-03,1999-09-04\n"},
		{"a,b\n2/13/24 12:05 AM,1\n2/3/24 1:05:09 pm,2\n", "", "a,b\n2024-02-13 00:05:00,1\n2024-02-03 13:05:09,2\n"},
		{"a,b\n1,01/02/2024\n", "", `error: line 2 has "01/02/2024" in column "b", and no date in the file shows which part is the day: set dateformat = '%d/%m/%Y' or dateformat = '%m/%d/%Y'`},
		{"a,b\n1,25/03/24\n", "", `error: line 2 has "25/03/24" in column "b", and no date in the file shows which part is the day: set dateformat = '%d/%m/%y' or dateformat = '%y/%m/%d'`},
		{"a,b\n1,01/02/2024\n", `"dateformat": "%m/%d/%Y"`, "as it is"},
		{"a,b\n1,01/02/2024 10:00\n", `"dateformat": "%m/%d/%Y"`, "a,b\n1,2024-01-02 10:00:00\n"},
		{"a,b\n1,13/02/2024\n2,02/13/2024\n", "", `error: line 2 has "13/02/2024" in column "b" and line 3 has "02/13/2024"…`},
	})
}

func TestWhatShowsOnlyLateIsNotMisread(t *testing.T) {
	const header = "id;note;day;n\n"
	for _, row := range []string{"1;plain;2024-01-02;7\n", "1;\"two\nlines\";2024-01-02;7\n"} {
		half := strings.Repeat(row, sectionSize/len(row)+sampleRows)
		tidied := strings.ReplaceAll(header+half+half, ";", ",")
		line := 2 + strings.Count(half, "\n")
		with := func(late string) string { return header + half + late + half }
		check(t, []example{
			{with(""), "", "as it is delim=';'"},
			{with(";;;\n"), "", tidied},
			{with("1;x;2024-01-02;7.5\n"), "", "as it is delim=';' sample_size=-1"},
			{with("1;x;2024-01-02 10:00:00;7\n"), "", "as it is delim=';' sample_size=-1"},
			{with("1;x;2024-01-02;1.234\n"), "", fmt.Sprintf(`error: line %d has "1.234"…`, line)},
			{with("007;x;2024-01-02;7\n"), "", fmt.Sprintf(`error: line %d has "007" in column "id", which holds numbers above it…`, line)},
			{with("1;x;01/02/03;7\n"), "", fmt.Sprintf(`error: line %d has "01/02/03"…`, line)},
		})
	}
	head := strings.Repeat("x,01/02/2024,1.5\n", 2*sampleRows)
	tabs := strings.Repeat("1\tx\n", 2*sampleRows)
	check(t, []example{
		{"a\tb\n" + tabs + "2\t\"Go\" to go\n" + tabs, "", "as it is delim='\t' escape='' quote=''"},
		{"a,b,c\n" + head + "y,02/13/2024,1\n", "", "as it is dateformat='%m/%d/%Y'"},
		{"a,b,c\n" + strings.ReplaceAll(head, "01/02/2024", "y") + "Total,,9.5\n", "", "error: line 40962 (\"Total,,9.5\") looks like a total…"},
	})
}

func TestCompressedFiles(t *testing.T) {
	rows := "a,b\n" + strings.Repeat("1,2\n", 2*sampleRows)
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	if _, err := writer.Write([]byte(rows + ",\n")); errors.Join(err, writer.Close()) != nil {
		t.Fatal(err)
	}
	if got := outcome(t, "x.csv.gz", packed.String(), ""); got != rows {
		t.Errorf("got %.100q", got)
	}
	if got := outcome(t, "x.csv.gz", packed.String()[:packed.Len()-20], ""); got != "error: unexpected EOF" {
		t.Errorf("a truncated archive gives %.100q", got)
	}
}

func TestAPeekReadsOnlyTheHead(t *testing.T) {
	store := newStore(t)
	request := Request{Paths: []string{save(t, "x.csv", "a,b\n"+strings.Repeat("1,2\n", 2*sampleRows)+"007,2\n")}, Rows: 5}
	if _, err := store.Read(t.Context(), request); err != nil {
		t.Fatal(err)
	}
	request.Rows = AllRows
	if _, err := store.Read(t.Context(), request); err == nil {
		t.Error("what a peek found was taken for the whole file")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := store.Read(ctx, request); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled read gives %v", err)
	}
}

func TestCopiesFollowTheirFilesAndAreRemoved(t *testing.T) {
	store := newStore(t)
	request := Request{Paths: []string{save(t, "x.csv", "a,b\n,\n1,2\n")}, Rows: AllRows}
	read := func() string {
		reading, err := store.Read(t.Context(), request)
		if err != nil {
			t.Fatal(err)
		}
		return reading.Paths[0]
	}
	first := read()
	if again := read(); again != first {
		t.Errorf("an unchanged file was copied again, to %s", again)
	}
	if err := os.WriteFile(request.Paths[0], []byte("a,b\n,\n30,40\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if copied, err := os.ReadFile(read()); string(copied) != "a,b\n30,40\n" {
		t.Errorf("the changed file's copy is %q, %v", copied, err)
	}
	if _, err := os.Stat(first); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the old copy: %v", err)
	}
	if err := store.Close(); err != nil {
		t.Fatal(err)
	}
	if left, _ := os.ReadDir(os.TempDir()); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestAnyTextIsReadOrRefusedByLine(t *testing.T) {
	pieces := []string{
		",", ",", ";", ";", "\t", "\n", "\n", "\n", "\r\n", "\r", `"`, `""`, "'", `\`, " ", "#", "# ", "a", "b", "Total", "1", "0", "234", ".", "-", "(", ")", "−", "e",
		"$", "01/02/2024", "13.02.24", "2024-01-02", "2 Jan 24", " 1:05", " PM", "sep=",
	}
	choices := []string{
		"", "", `"null_padding": true`, `"ignore_errors": true`, `"header": false, "keep_empty_rows": true`, `"skip": 1`, `"comment": "#"`,
		`"delim": ", "`, `"quote": ""`, `"keep_total_row": false`, `"decimal_separator": ","`, `"types": ["DATE", "DOUBLE"]`,
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 30_000 {
		var content []byte
		for range random.IntN(25) {
			content = append(content, pieces[random.IntN(len(pieces))]...)
		}
		var options Options
		if err := json.Unmarshal([]byte("{"+choices[random.IntN(len(choices))]+"}"), &options); err != nil {
			t.Fatal(err)
		}
		read := func(d dialect) *reader {
			return &reader{dialect: d, ctx: t.Context(), source: bytes.NewReader(content), buffer: make([]byte, 32)}
		}
		s, err := newSurvey(read(dialect{}), options, "", false)
		if err == nil {
			err = s.read(AllRows)
		}
		if err == nil {
			_, err = s.judge()
		}
		if err == nil {
			err = s.tidy(read(s.dialect), bufio.NewWriterSize(io.Discard, 16))
		}
		if err != nil && !errors.Is(err, errUnquoted) && !strings.HasPrefix(err.Error(), "line ") {
			t.Fatalf("%q: an error without a line: %v", content, err)
		}
	}
}

func BenchmarkCleanFile(b *testing.B) {
	for name, row := range map[string]string{
		"plain":  "%d,name %d,2024-01-02,%d.25,%d,c4ca4238a0b923820dcc\n",
		"quoted": "%d,\"name, %d\",2024-01-02,%d.25,%d,\"c4ca4238a0b923820dcc\"\n",
	} {
		content := []byte("id,name,day,price,qty,note\n")
		for i := range 1_000_000 {
			content = fmt.Appendf(content, row, i, i*7919%9973, i*31%1000, i*13%50)
		}
		request := Request{Paths: []string{save(b, "x.csv", string(content))}, Rows: AllRows}
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(content)))
			for b.Loop() {
				if _, err := NewStore().Read(b.Context(), request); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
