package main

import (
	"database/sql"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/scant-sql/scant/internal/pgtest"
	"github.com/scant-sql/scant/internal/scantest"
)

const (
	keyUp, keyLeft      = "\x1b[A", "\x1b[D"
	ctrlC, ctrlD, ctrlR = "\x03", "\x04", "\x12"
)

// shellHome returns a folder that holds shop.db.
func shellHome(t *testing.T) string {
	dir := t.TempDir()
	db, err := sql.Open("sqlite3", filepath.Join(dir, "shop.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = db.Close() }()
	_, err = db.Exec(`CREATE TABLE people (id INTEGER, name TEXT); INSERT INTO people VALUES (1, '山田太郎'), (2, 'a' || char(27) || '[2Jb');
		CREATE TABLE pets ("` + "x\x1b[2J" + `" INTEGER)`)
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func startShell(t *testing.T, dir string, env []string, args ...string) *console {
	c := startConsole(t, dir, env, append([]string{"scant", "--attach", "shop=sqlite:shop.db"}, args...)...)
	c.see("scant>")
	return c
}

func TestShellEditsCompletesAndRemembers(t *testing.T) {
	t.Parallel()
	home := shellHome(t)
	c := startShell(t, home, nil)
	c.press("sel\t* FROM sh")
	c.tabUntil("scant> select * FROM shop.pe\npeople  pets")
	c.press("ople\rWHERE nam")
	c.tabUntil("WHERE name")
	c.press(" = '山郎'" + keyLeft + keyLeft + "田太\x05\r")
	c.see("scant> select * FROM shop.people\n       WHERE name = '山田太郎'\n\n(end with ; to run it; Ctrl-C drops it)")
	c.press(";\r")
	c.see("┌────┬──────────┐\n│ id │ name     │\n├────┼──────────┤\n│  1 │ 山田太郎 │\n└────┴──────────┘\n(1 row)\nTime: *s · shop: 1 row, * B, 1 request\nscant>")
	if !c.sent("\x1b[1;34mselect") {
		t.Error("the keyword has no colour")
	}

	// At the foot of the screen, nothing above is overwritten.
	c.press(".timer off\r.format csv\rdropped" + ctrlC + "\x1b[200~SELECT 1 AS a;\rSELECT\r\t2 AS b;\x1b[201~")
	c.see("scant> dropped\nscant> SELECT 1 AS a;\n       SELECT\n            2 AS b;")
	c.press("\r.attach pg=postgres://me:hunter2@127.0.0.1:1/x\r.detach pg\r")
	c.see("2 AS b;\na\n1\nb\n2\nscant> .attach *\nAttached pg. *\nscant> .detach pg\nDetached pg.\nscant>")
	full := strings.Repeat("x", consoleWidth-len("scant> "))
	c.press(full + "\rmore")
	c.see("Detached pg.\nscant> " + full + "\n\n       more")
	c.press(ctrlC + ctrlD)
	c.wantExit(0)

	c = startShell(t, home, []string{"NO_COLOR=1"})
	c.press(keyUp + keyUp)
	c.see("scant> SELECT 1 AS a;\n       SELECT\n            2 AS b;")
	c.press(ctrlC + ctrlR + "timer")
	c.see(".timer off")
	c.press("\r")
	c.see("The timer is off.\nscant>")
	if c.sent("\x1b[1;34m") {
		t.Error("there is colour in spite of NO_COLOR")
	}
	if saved, err := os.ReadFile(filepath.Join(home, ".local/state/scant/history")); err != nil || strings.Contains(string(saved), "hunter2") {
		t.Errorf("the history is %s, %v", saved, err)
	}
	if err := c.cmd.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	c.wantExit(exitInterrupted)
}

// tabUntil presses Tab again for as long as the names have not come.
func (c *console) tabUntil(text string) {
	c.t.Helper()
	for range 60 {
		if c.press("\t"); c.sees(text, time.Second) {
			return
		}
	}
	c.see(text)
}

func TestShellKeepsDataFromSteeringTheTerminal(t *testing.T) {
	t.Parallel()
	c := startShell(t, shellHome(t), nil)
	for input, want := range map[string]string{
		"SELECT name FROM shop.people WHERE id = 2;": `│ a\x1b[2Jb │` + "\n*\n(1 row)\nTime: *",
		"FROM shop.pets;": `│ x\x1b[2J │` + "\n*\n*\n(0 rows)\nTime: *",
		"SELECT error(name) FROM shop.people WHERE id = 2;":         `Error: a\x1b[2Jb`,
		"\x1b[200~SELECT 'pasted\x1b[2J' AS text, 1 AS n;\x1b[201~": `│ pasted\x1b[2J │ 1 │` + "\n*\n(1 row)\nTime: *",
		"SELECT repeat('長', 40) AS wide;":                           "│ " + strings.Repeat("長", 28) + "…│\n│ " + strings.Repeat("長", 12) + " *│\n*\n(1 row)\nTime: *",
	} {
		c.press(input + "\r")
		c.see(want + "\nscant>")
	}
	if c.sent("\x1b[2J") {
		t.Error("a control character reached the terminal")
	}
}

func TestShellWaitsForNoSourceAndCtrlCStopsOnlyTheQuery(t *testing.T) {
	t.Parallel()
	mute, err := net.Listen("tcp", "127.0.0.1:0") // It takes connections, and never answers.
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = mute.Close() }()
	database := pgtest.Database(t, endless)
	c := startShell(t, shellHome(t), nil, "--attach", "mute=postgres://me@"+mute.Addr().String()+"/x", "--attach", "pg="+database, "--set", "listing_timeout=1h")
	c.press("FROM mute.\t")
	c.see("still asking mute: press Tab again")
	c.press("t;\r")
	c.see("scant> FROM mute.t;\n* s")
	c.press(ctrlC)
	c.see("scant> FROM mute.t;\nCancelled.\nscant>")

	c.press("SELECT i FROM pg.endless ORDER BY hash(padding);\r")
	c.see(" s\n  pg * rows, *B, * request*")
	c.press("\r" + ctrlC)
	c.see("hash(padding);\nCancelled.\nscant>")
	const active = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND state = 'active' AND query LIKE 'COPY%'"
	if running := pgtest.Query(t, database, active)[0]; running != "0" {
		t.Errorf("%s statements still run", running)
	}
	c.press("USE shop; .timer off\rSELECT count(*) FROM people;\r")
	c.see("│            2 │\n*\n(1 row)\nshop>")
	c.press("DETACH shop;\r")
	c.see("Detached shop.\nscant>")
	c.press("exit\r")
	c.wantExit(0)
}

func TestShellPagesOnlyTallResultsAndStopsWithThePager(t *testing.T) {
	t.Parallel()
	c := startShell(t, shellHome(t), []string{"PAGER=head -n 4 | tr 0-9 a-j"})
	c.press("SELECT 1 AS n;\r")
	c.see("│ 1 │\n└───┘\n(1 row)\nTime: *\nscant>")
	c.press("FROM range(7, 1000000000000);\r")
	c.see("│     h │\nStopped before the last row, as the pager was closed.\nscant>")
	c.press(".pager no-such-pager\rFROM range(30);\r")
	c.see("│    29 │\n└───────┘\n(30 rows)\nTime: *\nscant>")
}

// gated gives three rows, and then ends once the file "open" exists.
const gated = `
import os, time
import pyarrow as pa
from pyspark.sql.datasource import DataSource, DataSourceReader

class Gated(DataSource):
    def schema(self):
        return "n bigint"

    def reader(self, schema):
        return Reader()

class Reader(DataSourceReader):
    def read(self, partition):
        yield pa.record_batch({"n": [1, 2, 3]})
        while not os.path.exists("open"):
            time.sleep(0.02)
`

func TestProgressShowsEachSourceAndLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	for verb, want := range map[string]string{
		"query --format csv":           `^total\n6$`,
		"query --format csv > out.csv": `^$`,
		"query 2> err; cat err":        `^┌─+┐\n(.*\n){4}\(1 row\)$`,
		"explain --analyze":            `^\S[^⠀-⣿]*Actual[^⠀-⣿]*$`,
		"verify":                       `^(?i:same)[^⠀-⣿]*$`,
	} {
		t.Run(verb, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			if err := os.WriteFile(filepath.Join(dir, "gated.py"), []byte(gated), 0o600); err != nil {
				t.Fatal(err)
			}
			verb, after, _ := strings.Cut(verb, ";")
			c := startConsole(t, dir, []string{"SCANT_PYTHON=" + scantest.Python(t)},
				"sh", "-ec", "scant "+verb+" --attach py=python:gated.py 'SELECT sum(n) AS total FROM py.gated'\n"+after)
			if after == "" {
				c.see(" s\n  py  3 rows, *B, 1 request")
			} else if c.sees(" s", 2*time.Second) {
				t.Error("progress was drawn, though standard error is a file")
			}
			if err := os.WriteFile(filepath.Join(dir, "open"), nil, 0o600); err != nil {
				t.Fatal(err)
			}
			c.wantExit(0)
			if screen := c.text(); !regexp.MustCompile(want).MatchString(screen) {
				t.Errorf("the screen is:\n%s", screen)
			}
		})
	}
}
