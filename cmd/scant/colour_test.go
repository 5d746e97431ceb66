package main

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/scant-sql/scant/internal/output"
)

// onAScreen returns what a command writes to a terminal.
func onAScreen(t *testing.T, env string, args ...string) string {
	cmd := exec.CommandContext(t.Context(), "scant", append(args, "--config", os.DevNull)...)
	cmd.Env = append(os.Environ(), "TERM=xterm", "NO_COLOR=", env)
	screen, tty, err := pty.Open()
	must(t, err)
	cmd.Stdout = tty
	must(t, cmd.Start())
	must(t, tty.Close())
	shown, _ := io.ReadAll(screen) // Linux reports the end as an error.
	must(t, cmd.Wait())
	must(t, screen.Close())
	return string(shown)
}

func TestAPlanIsColouredOnlyOnAScreenThatWantsIt(t *testing.T) {
	for env, want := range map[string]bool{"NO_COLOR=": true, "NO_COLOR=1": false, "TERM=dumb": false} {
		for _, args := range [][]string{{"explain", "FROM range(3)"}, {"query", "EXPLAIN FROM range(3)"}} {
			if shown := onAScreen(t, env, args...); strings.Contains(shown, "\x1b[1mRead") != want || !strings.Contains(shown, "range") {
				t.Errorf("%s %s: %q", env, args, shown)
			}
		}
	}
}

func TestDataCannotSteerAScreenButReachesAPipeExactly(t *testing.T) {
	const steering = "\x1b]0;a\x07\u009b2J"
	query := `SELECT s AS "` + steering + `", [s] AS list FROM (SELECT '` + steering + `' || i AS s FROM range(2) t(i)) WHERE s > '` + steering + `'`
	formats := map[string][]string{"query": output.Formats, "explain": planFormats}
	for verb, names := range formats {
		for _, name := range names {
			shown := onAScreen(t, "NO_COLOR=1", verb, "--format", name, query)
			if strings.ContainsAny(shown, "\x1b\x07\u009b") || !strings.Contains(shown, "2J") {
				t.Errorf("%s as %s shows %q", verb, name, shown)
			}
		}
	}
	if shown := onAScreen(t, "NO_COLOR=1", "query", "COPY ("+query+") TO '/dev/stdout'"); strings.ContainsAny(shown, "\x1b\x07\u009b") || !strings.Contains(shown, "2J1") {
		t.Errorf("COPY shows %q", shown)
	}
	piped, err := exec.CommandContext(t.Context(), "scant", "query", "--config", os.DevNull, "--format", "csv", query).Output()
	if err != nil || !strings.HasPrefix(string(piped), steering+",list\n"+steering+"0,") {
		t.Errorf("a pipe gets %q and %v", piped, err)
	}
}
