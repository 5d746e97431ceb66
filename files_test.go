package scant_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/scant-sql/scant"
)

const (
	cleanCSV = "zip,name,day,at,price,qty\n" +
		"01234,José,2024-01-02,2024-01-02 13:04:00,1234.5,1200\n" +
		"20095,\"Doe, Zoë\",2024-03-25,2024-03-25 08:00:00,-0.75,3\n"
	germanCSV = "zip;name;day;at;price;qty\r\n" +
		"01234;José;02.01.2024;02.01.2024 13:04;1234,5;1200\r\n" +
		"20095;Doe, Zoë;25.03.2024;25.03.2024 08:00;-0,75;3\r\n"
	spreadsheetCSV = "Orders;;;;;\r\n;;;;;\r\nzip;name;day;at;price;qty\r\n" +
		"01234;José;2 Jan 2024;1/2/2024 1:04 PM;1.234,5;1.200\r\n;;;;;\r\n" +
		"20095;Doe, Zoë;25 Mar 2024;3/25/2024 8:00 AM;-0,75;3\r\n;;;;;\r\n"
)

var cleanRows = []string{
	"01234|José|2024-01-02|2024-01-02 13:04:00|1234.5|1200",
	"20095|Doe, Zoë|2024-03-25|2024-03-25 08:00:00|-0.75|3",
}

// inFolder makes a folder of files the current one.
func inFolder(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, content := range files {
		saveFile(t, name, content)
	}
}

func saveFile(t *testing.T, name, content string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(content), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func (c client) wantTexts(table string, want ...string) {
	c.t.Helper()
	wantRows(c.t, table, c.rows("SELECT COLUMNS(*)::VARCHAR FROM "+table), want)
}

func TestSavedFilesReadAsCleanOnes(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(germanCSV, ";", "\t"))
	western, _ := charmap.Windows1252.NewEncoder().String(spreadsheetCSV)
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	if _, err := writer.Write([]byte(spreadsheetCSV)); errors.Join(err, writer.Close()) != nil {
		t.Fatal(err)
	}
	inFolder(t, map[string]string{
		"clean.csv": cleanCSV, "german.csv": germanCSV, "sheet.csv": spreadsheetCSV, "marked.CSV": "\ufeffOrders\n\n" + cleanCSV,
		"unicode.tsv": utf16, "western.csv": western, "packed.csv.gz": packed.String(), "it's [a]/x.csv": spreadsheetCSV,
	})
	c := open(t, nil)
	columns := c.rows("DESCRIBE 'clean.csv'")
	for _, table := range []string{
		"'clean.csv'", "'german.csv'", "german.csv", "'sheet.csv' s", "'marked.CSV'", "'unicode.tsv'", "'packed.csv.gz'", "'it''s [a]/x.csv'",
		"read_csv('western.csv', encoding = 'windows-1252')", "read_csv('sheet' || '.csv', sep := ';', skip => 2, header = true) AS s",
	} {
		c.wantTexts(table, cleanRows...)
		wantRows(t, table, c.rows("DESCRIBE FROM "+table), columns)
	}
	wantRows(t, "DESCRIBE", c.rows("DESCRIBE 'sheet.csv'"), columns)
	wantRows(t, "the file's name as the table's", c.rows("SELECT sum(sheet.qty) FROM 'sheet.csv' JOIN 'german.csv' ON german.zip = sheet.zip"), []string{"1203"})
	wantRows(t, "a glob", c.rows("SELECT filename, sum(price), max(day) FROM read_csv(['[cg]*.csv', 'sheet.csv'], filename = true) GROUP BY 1 ORDER BY 1"),
		[]string{"clean.csv|1233.75|2024-03-25", "german.csv|1233.75|2024-03-25", "sheet.csv|1233.75|2024-03-25"})
	c.wantError("SELECT filename FROM 'sheet.csv'", "filename = true")
	c.wantError("FROM 'western.csv'", `western.csv: line 4 has "Jos\xe9"`, "encoding = 'windows-1252'")

	c.wantPlan("FROM 'german.csv'", `Detected: german.csv: the delimiter ";"`, `decimal commas in "price"`, "!copy")
	c.wantPlan("FROM 'sheet.csv'", "Read read_csv_auto(sheet.csv)", "2 lines skipped", "2 empty rows dropped", "tidied copy", "!scant-")
	c.wantPlan("FROM 'clean.csv'", "!Detected")

	c.exec("CREATE TABLE kept AS FROM 'sheet.csv'", "INSERT INTO kept FROM 'german.csv'", "COPY (FROM 'sheet.csv') TO 'out.csv'")
	c.wantTexts("(FROM kept UNION ALL FROM 'out.csv')", slices.Repeat(cleanRows, 3)...)

	c.exec("CREATE SCHEMA german", "CREATE TABLE german.csv AS SELECT 'a table'")
	c.wantTexts("german.csv", "a table")
}

func TestTheUsersOptionsWinOverWhatIsDetected(t *testing.T) {
	inFolder(t, map[string]string{"either.csv": "day;n\n01/02/2024;1.234\n;\n", "year=2024/x.csv": "a;b\n;\n1;2,5\n"})
	c := open(t, nil)
	c.wantError("FROM 'either.csv'", `either.csv: line 2 has "1.234" in column "n"`, "decimal_separator = ','")
	c.wantError("FROM read_csv('either.csv', decimal_separator = ',')", `line 2 has "01/02/2024"`, "dateformat = '%m/%d/%Y'")
	c.wantTexts("read_csv('either.csv', decimal_separator = ',', dateformat = '%m/%d/%Y')", "2024-01-02|1234")
	c.wantTexts("read_csv('either.csv', decimal_separator = '.', dateformat = '%d/%m/%Y', keep_empty_rows = true)", "2024-02-01|1.234", "(null)|(null)")
	c.wantTexts("read_csv('either.csv', all_varchar = true)", "01/02/2024|1.234")
	c.wantTexts("read_csv('either.csv', columns = {d: VARCHAR, n: 'VARCHAR'}, header = false)", "day|n", "01/02/2024|1.234")
	c.wantTexts("read_csv('either.csv', delim = '|')", "01/02/2024;1.234", ";")
	c.wantTexts("'year=*/*.csv'", "1|2.5|2024")
}

func TestCopyFromReadsSavedFiles(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(`{"a": "é"}`)
	inFolder(t, map[string]string{"sheet.csv": spreadsheetCSV, "german.txt": germanCSV, "wide.jsonl": utf16, "marked.json": "\ufeff" + `[{"a": "é"}]`})
	c := open(t, nil)
	c.exec("CREATE TABLE t (zip TEXT, name TEXT, day DATE, \"at\" TIMESTAMP, price DOUBLE, qty INTEGER)")
	for _, source := range []string{"'sheet.csv'", "'german.txt' (FORMAT csv, HEADER)", "'sheet.csv' WITH DELIMITER AS ';' CSV HEADER"} {
		c.exec("TRUNCATE t", "COPY t FROM "+source)
		c.wantTexts("t", cleanRows...)
	}
	c.exec("CREATE TABLE texts (qty TEXT, price TEXT, a TEXT, b TEXT, c TEXT, d TEXT)", "COPY texts (a, b, c, d, price, qty) FROM 'sheet.csv' (HEADER)")
	c.wantTexts("(SELECT price, qty FROM texts)", "1.234,5|1.200", "-0,75|3")

	c.exec("CREATE TABLE j (a TEXT)", "COPY j FROM 'wide.jsonl'")
	c.wantTexts("(FROM j UNION ALL FROM 'wide.jsonl' UNION ALL FROM 'marked.json')", "é", "é", "é")
}

func TestViewsFollowTheirFilesAndCopiesAreRemoved(t *testing.T) {
	inFolder(t, map[string]string{"1.csv": "a,b\n1,1.5\n"})
	t.Setenv("TMPDIR", t.TempDir())
	engine, err := scant.Open(scant.Options{})
	if err != nil {
		t.Fatal(err)
	}
	maker, err := engine.Connect()
	if err != nil {
		t.Fatal(err)
	}
	client{maker, t}.exec("CREATE VIEW v (x, y) AS FROM '*.csv'", "CREATE VIEW gone AS FROM '1.csv'", "DROP VIEW gone")
	conn, err := engine.Connect()
	if err = errors.Join(err, maker.Close(), engine.DefineView(t.Context(), scant.View{Name: "saved", SQL: "FROM '1.csv'"})); err != nil {
		t.Fatal(err)
	}
	c := client{conn, t}
	c.exec("CREATE TEMP VIEW total AS SELECT count(*), sum(y) FROM v")
	c.wantTexts("total", "1|1.5")

	saveFile(t, "1.csv", "a;b\n;\n1;2,5\n")
	saveFile(t, "2.csv", "Title\n\na;b\n1;0,25\n")
	c.wantTexts("total", "2|2.75")
	c.exec("BEGIN")
	c.wantTexts("saved", "1|2.5")
	c.exec("COMMIT")
	c.wantError("FROM gone", "does not exist")
	saveFile(t, "2.csv", "a;b\n1;1.234\n")
	c.wantError("FROM total", `view "v": `, `2.csv: line 2 has "1.234"`)

	if err := engine.Close(); err != nil {
		t.Fatal(err)
	}
	if left, _ := os.ReadDir(os.TempDir()); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestALateRowOfALargeFileIsNotMisread(t *testing.T) {
	inFolder(t, nil)
	var log strings.Builder
	c := openWith(t, scant.Options{Logger: slog.New(slog.NewTextHandler(&log, nil))}, nil)
	const query = "SELECT count(*), sum(n), sum(price), max(name) FROM 'large.csv'"
	rows := strings.Repeat("1;0,5;a;13/01/2024\n", 30_000)
	with := func(late string) { saveFile(t, "large.csv", "n;price;name;day\n"+rows+late+rows) }
	for late, want := range map[string]string{
		";;;\n":                      "60000|60000|30000|a",
		"0,25;1;a;14/01/2024\n":      "60001|60000.25|30001|a",
		"1;1;\"z;z\";14/01/2024\n":   "60001|60001|30001|z;z",
		"1;1;#1 in sales;1/2/2024\n": "60001|60001|30001|a",
	} {
		with(late)
		wantRows(t, late, c.rows(query), []string{want})
	}
	for late, want := range map[string]string{
		"1;1.234;a;14/01/2024\n":   "1.234",
		"1;1;caf\xe9;14/01/2024\n": "caf",
		"1;1;a;01/14/2024\n":       "01/14/2024",
		"007;1;a;14/01/2024\n":     "007",
	} {
		with(late)
		c.wantError("SELECT max(COLUMNS(*)) FROM 'large.csv'", "30002", want)
	}

	saveFile(t, "small.csv", "a,b\n1,1\n2,2\n3,n/a\n4,4\n")
	if c.rows("FROM 'small.csv'"); strings.Count(log.String(), "small.csv: line 4") != 1 {
		t.Errorf("want one warning, got:\n%s", &log)
	}
}

func TestAConfinedEngineTidiesOnlyTheFilesThatItMayRead(t *testing.T) {
	inFolder(t, map[string]string{"open/x.csv": spreadsheetCSV, "shut/x.csv": spreadsheetCSV, "shut/either.csv": "a;b\nx;1.234\n"})
	engine, err := scant.Open(scant.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = engine.Close() }()
	conn, err := engine.Connect()
	if err = errors.Join(err, os.Symlink("../shut/x.csv", "open/link.csv"), engine.Confine(t.Context(), scant.Confinement{Folders: []string{"open"}})); err != nil {
		t.Fatal(err)
	}
	c := client{conn, t}
	here, _ := os.Getwd()
	c.wantTexts("'"+here+"/open/x.csv'", cleanRows...)
	for _, table := range []string{"'shut/x.csv'", "'shut/either.csv'", "'shut/*.csv'", "'open/link.csv'", "'open/*.csv'", "read_csv(['open/x.csv', 'open/../shut/x.csv'])"} {
		table = strings.NewReplacer("'open", "'"+here+"/open", "'shut", "'"+here+"/shut").Replace(table)
		_, _, err := c.try(t.Context(), "FROM "+table)
		_, verifyErr := conn.Verify(t.Context(), "FROM "+table)
		if err == nil || verifyErr == nil || strings.Contains(errors.Join(err, verifyErr).Error(), "1.234") {
			t.Errorf("%s: %v; verified: %v", table, err, verifyErr)
		}
	}
}

func TestThreeNumbersThatAreNoDateStayText(t *testing.T) {
	inFolder(t, map[string]string{
		"codes.csv":  "version,score,part,day,n\n1.2.10,3-2-1,10 11 12,2024-01-02,1\n2024.1.2,1-2-3,11 12 13,2024-01-03,2\n",
		"sheet.csv":  "Title;\nversion;n\n1.2.10;1,5\n;\n",
		"german.csv": "score;day\n3-2-1;25.03.2024\n",
		"single.csv": "1.2.10,1\n1.3.10,2\n",
	})
	c := open(t, nil)
	c.wantTexts("(FROM 'codes.csv' SELECT * REPLACE (day + 1 AS day))", "1.2.10|3-2-1|10 11 12|2024-01-03|1", "2024.1.2|1-2-3|11 12 13|2024-01-04|2")
	c.wantTexts("(FROM read_csv('codes.csv', dtypes = {'n': 'DOUBLE'}) SELECT version, n)", "1.2.10|1.0", "2024.1.2|2.0")
	c.wantTexts("'sheet.csv'", "1.2.10|1.5")
	c.wantTexts("read_csv('sheet.csv', dateformat = '%d.%m.%y')", "2010-02-01|1.5")
	c.wantTexts("'german.csv'", "3-2-1|2024-03-25")
	c.wantTexts("'single.csv'", "1.2.10|1", "1.3.10|2")
}
