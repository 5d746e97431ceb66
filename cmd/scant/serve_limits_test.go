package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scant-sql/scant/internal/scantest"
)

func TestServeBoundsStatementsAndCopies(t *testing.T) {
	t.Parallel()
	folder, temporary := t.TempDir(), t.TempDir()
	writeServed(t, folder+"/utf16.csv", "\xff\xfea\x00\n\x007\x00\n\x00")
	s := startServer(t, fmt.Sprintf("[serve]\nfolders = [%q]", folder), "TMPDIR="+temporary)
	conn := s.connect(t)

	t.Run("a statement past a limit is refused before it is parsed", func(t *testing.T) {
		// The parser would report the last word.
		for _, end := range []string{" FROM", " FROM; -- split"} {
			for name, past := range map[string]struct{ code, sql string }{
				"conditions": {"54000", "SELECT true" + strings.Repeat(" OR true", 2000)},
				"queries":    {"54000", "SELECT 1" + strings.Repeat(" UNION SELECT 1", 2000)},
				"brackets":   {"54001", "SELECT " + strings.Repeat("(", 1001) + "1" + strings.Repeat(")", 1001)},
				"rows":       {"54001", "SELECT " + strings.Repeat("row(", 13) + "1" + strings.Repeat(")", 13)},
			} {
				_, err := simpleRows(t.Context(), conn, past.sql+end)
				wantSQLState(t, name+end, err, past.code, "the limit")
			}
		}
		_, err := simpleRows(t.Context(), conn, "SELECT 1"+strings.Repeat("+1", 1100))
		wantSQLState(t, "a long sum", err, "54001", "")
	})

	t.Run("varying the options keeps few copies of a file", func(t *testing.T) {
		copies := func() []string {
			found, _ := filepath.Glob(temporary + "/*/*/utf16.csv")
			return found
		}
		other := s.connect(t)
		wantServed(t, other, "BEGIN; DECLARE c CURSOR FOR SELECT a FROM '"+folder+"/utf16.csv', range(1000000); FETCH 1 FROM c", "7")
		inUse := copies()
		for i := range 12 {
			wantServed(t, conn, fmt.Sprintf("FROM read_csv('%s%s/utf16.csv', nullstr = 'n%d')", folder, strings.Repeat("/.", i), i), "7")
		}
		if kept := copies(); len(inUse) != 1 || len(kept) != 8 || !strings.Contains(strings.Join(kept, " "), inUse[0]) {
			t.Errorf("kept %v, of which a cursor reads %v", kept, inUse)
		}
		wantServed(t, conn, "FROM read_csv('"+folder+"/utf16.csv', nullstr = 'n0')", "7")
	})

	t.Run("less usual queries are admitted", func(t *testing.T) {
		wantServed(t, conn, "WITH RECURSIVE t(a) USING KEY (a) AS (SELECT 1 UNION ALL SELECT max(a) + 1 FROM recurring.t HAVING max(a) < 3) SELECT max(a) FROM t", "3")
		wantRefused(t, conn, "42P01", "WITH t AS (SELECT 1) FROM recurring.t")
		wantServed(t, conn, "SELECT CAST('{1,2}' AS int[]), '{1.5}'::double precision[], '{a}'::varchar(3)[], '{1}' AS a WHERE [true][1]", "{1,2}|{1.5}|{a}|{1}")
	})
}

func TestServeTimesTheCatalog(t *testing.T) {
	t.Parallel()
	source := writeServed(t, t.TempDir()+"/silent.py", "import time\ntime.sleep(600)\n")
	conn := startServer(t, "", "--attach", "py=python:"+source, "SCANT_PYTHON="+scantest.Python(t)).connect(t)
	for _, sql := range []string{"FROM information_schema.tables", "FROM bare_name"} {
		_, err := simpleRows(t.Context(), conn, "SET statement_timeout = 100; "+sql)
		wantSQLState(t, sql, err, "57014", "statement timeout")
	}
}

func TestServeReadsUnicodeSpacesInOneWay(t *testing.T) {
	t.Parallel()
	conn := startServer(t, "").connect(t)
	odd := strings.NewReplacer("~", "\u00a0", "^", "\u3000").Replace
	// The guard would see a column's name. With this value, DuckDB would see a subquery.
	for _, hidden := range []string{"(SELECT~1~FROM~duckdb_views)", "(SELECT^1^FROM^duckdb_views)", "$a~$ $a~$"} {
		result := conn.PgConn().ExecParams(t.Context(), odd("SELECT E'\\'', $1,\n"+hidden), [][]byte{[]byte("--")}, []uint32{25}, nil, nil).Read()
		wantSQLState(t, hidden, result.Err, "42601", "Unicode space")
	}
	wantServed(t, conn, odd(`SELECT 'a~b' AS "c~d", $$e^f$$ /* ~ */`), odd("a~b|e^f"))
	var quote, value string
	if err := conn.QueryRow(t.Context(), `SELECT E'\'', $1`, odd("a~b")).Scan(&quote, &value); err != nil || value != odd("a~b") {
		t.Errorf("got %q, %v", value, err)
	}
}
