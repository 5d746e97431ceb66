package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/scant-sql/scant/internal/faulttest"
	"github.com/scant-sql/scant/internal/pgtest"
)

// A sandboxed command works in a folder that is also its TMPDIR, and must leave it empty.
type sandboxed struct {
	*exec.Cmd
	stderr strings.Builder
}

func inSandbox(t *testing.T, program string, args ...string) *sandboxed {
	ctx, cancel := context.WithTimeout(t.Context(), 2*faulttest.Patience)
	t.Cleanup(cancel)
	s := &sandboxed{Cmd: exec.CommandContext(ctx, program, args...)}
	s.Dir, s.Stderr = t.TempDir(), &s.stderr
	s.Env = append(os.Environ(), "TMPDIR="+s.Dir)
	return s
}

func (s *sandboxed) start(t *testing.T) {
	t.Helper()
	if err := s.Start(); err != nil {
		t.Fatal(err)
	}
}

func (s *sandboxed) files(pattern string) []string {
	paths, _ := filepath.Glob(filepath.Join(s.Dir, pattern))
	return paths
}

func (s *sandboxed) wantEnd(t *testing.T, status int, texts ...string) {
	t.Helper()
	_ = s.Wait() // The status is checked below.
	if s.ProcessState.ExitCode() != status || len(s.files("*")) > 0 {
		t.Errorf("got %s, want status %d; files left: %q\n%s", s.ProcessState, status, s.files("*"), &s.stderr)
	}
	for _, text := range texts {
		if !strings.Contains(s.stderr.String(), text) {
			t.Errorf("standard error lacks %q: %s", text, &s.stderr)
		}
	}
}

// incompressible is more rows than a small memory_limit holds.
const incompressible = "SELECT md5(i::VARCHAR) AS a, md5((-i)::VARCHAR) AS b FROM range(1000000000) r(i)"

func TestFaultOfCtrlCAtEachStage(t *testing.T) {
	database := pgtest.Database(t, `CREATE TABLE big AS SELECT i FROM generate_series(1, 50000) i; ANALYZE big;
		CREATE VIEW keys AS SELECT 1 AS i FROM pg_sleep(3600);
		CREATE VIEW trailing_off AS SELECT i, repeat('x', 100) FROM generate_series(1, 200000) i UNION ALL SELECT 0, pg_sleep(3600)::text`)
	activity := func(condition string) int {
		return len(pgtest.Query(t, database, "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'scant' AND "+condition))
	}
	sleeping := func(*sandboxed, *faulttest.Proxy) bool { return activity("wait_event = 'PgSleep'") > 0 }
	struck := func(_ *sandboxed, proxy *faulttest.Proxy) bool { return proxy.Struck() }
	for _, stage := range []struct {
		name, sql string
		// frozenAt is where the server stops answering, if it does.
		frozenAt int64
		reached  func(*sandboxed, *faulttest.Proxy) bool
	}{
		{"connecting", "FROM pg.big", 1, struck},
		{"planning", "FROM pg.big", 2000, struck},
		{"staging a runtime filter", "FROM pg.keys JOIN other.big USING (i)", 0, sleeping},
		{"reading from a server that is gone", "SELECT sum(hash(i)) FROM pg.big", 100_000, struck},
		{"writing a file", "COPY (FROM pg.trailing_off) TO 'out.csv'", 0, func(s *sandboxed, _ *faulttest.Proxy) bool { return sleeping(s, nil) && len(s.files("*")) > 0 }},
		{"spilling", "SET memory_limit = '48MB'; SET threads = 2; " + incompressible + " ORDER BY a", 0, func(s *sandboxed, _ *faulttest.Proxy) bool { return len(s.files("*/*")) > 0 }},
	} {
		t.Run(stage.name, func(t *testing.T) {
			proxy, url := faulttest.Before(t, database)
			if stage.frozenAt > 0 {
				proxy.Inject(faulttest.Freeze, stage.frozenAt)
			}
			s := inSandbox(t, "scant", "query", "--attach", "pg="+url+"&connect_timeout=3600", "--attach", "other="+database, stage.sql)
			s.start(t)
			faulttest.Await(t, "it is "+stage.name, func() bool { return stage.reached(s, proxy) })
			if err := s.Process.Signal(syscall.SIGINT); err != nil {
				t.Fatal(err)
			}
			s.wantEnd(t, exitInterrupted, "scant: interrupted")
			proxy.Heal()
			faulttest.Await(t, "the server has no connection left", func() bool { return activity("true") == 0 })
		})
	}
}

func TestFaultOfAFullDisk(t *testing.T) {
	for name, c := range map[string]struct{ redirect, sql, cause, advice string }{
		"printing":  {"> /dev/full", incompressible, "no space left on device", "make room"},
		"exporting": {"", "COPY (" + incompressible + ") TO 'out.csv'", "File too large", "make room"},
		"spilling":  {"", "SET memory_limit = '48MB'; SET threads = 2; " + incompressible + " ORDER BY a", "File too large", "temp_directory"},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := os.Stat("/dev/full"); err != nil && c.redirect != "" {
				t.Skip(err)
			}
			s := inSandbox(t, "sh", "-c", fmt.Sprintf(`ulimit -f 2048; exec scant query --format csv "$0" %s`, c.redirect), c.sql)
			s.start(t)
			s.wantEnd(t, exitFailed, c.cause, c.advice)
		})
	}
}
