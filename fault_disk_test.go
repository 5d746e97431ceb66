package scant_test

import (
	"os"
	"os/signal"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"
)

// limitFileSize is a full disk that needs no privilege. It holds until lift is called, or the test ends.
func limitFileSize(t *testing.T, bytes uint64) (lift func()) {
	var before syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &before); err != nil {
		t.Fatal(err)
	}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGXFSZ)
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: bytes, Max: before.Max}); err != nil {
		t.Fatal(err)
	}
	lift = func() {
		if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &before); err != nil {
			t.Error(err)
		}
		signal.Stop(signals)
	}
	t.Cleanup(lift)
	return lift
}

func TestFaultOfAFullDisk(t *testing.T) {
	out := t.TempDir()
	leavesNothing(t)
	scan := numbers(1, 100_000, new(atomic.Int64))
	c := open(t, sources{"f": oneTable{scan}})
	c.exec("SET memory_limit = '48MB'", "SET threads = 2")
	const large = "SELECT n, md5(n::VARCHAR) AS a, md5((-n)::VARCHAR) AS b FROM f.t"
	kept := filepath.Join(out, "kept.csv")
	c.exec("COPY (SELECT 1 AS n) TO '" + kept + "'")
	lift := limitFileSize(t, 8<<20)

	for statement, advice := range map[string]string{
		large + " ORDER BY a":                                                      "temp_directory",
		"CREATE TABLE copy AS " + large:                                            "temp_directory",
		"COPY (" + large + ") TO '" + out + "/new.csv'":                            "make room",
		"COPY (" + large + ") TO '" + out + "/new.parquet' (ROW_GROUP_SIZE 10000)": "make room",
		"COPY (" + large + ") TO '" + kept + "'":                                   "make room",
	} {
		c.wantError(statement, "File too large", advice)
		if scan.running.Load() != 0 {
			t.Errorf("%s: the source is still being read", statement)
		}
		written, _ := filepath.Glob(filepath.Join(out, "*"))
		wantRows(t, statement+": the files", written, []string{kept})
		wantRows(t, "the old file", c.rows("FROM '"+kept+"'"), []string{"1"})
		wantRows(t, "the tables", c.rows("SELECT table_name FROM duckdb_tables()"), nil)
	}
	lift()
	wantRows(t, "a spill once there is room", c.rows("SELECT count(*), max(place) FROM (SELECT row_number() OVER (ORDER BY a, b) AS place FROM ("+large+" LIMIT 800000))"),
		[]string{"800000|800000"})
}
