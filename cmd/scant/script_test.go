package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestAScriptsEncodingCanBeNamed(t *testing.T) {
	const script = "SELECT 'caf\xe9 \x80' AS s;\r\n"
	home := t.TempDir()
	path := filepath.Join(home, "western.sql")
	must(t, os.WriteFile(path, []byte(script), 0o600))
	for _, test := range []struct {
		args        []string
		stdin, want string
	}{
		{[]string{"query", "-f", path}, "", "line 1 is not UTF-8 text: save the file as UTF-8, or name its encoding, as in --encoding windows-1252"},
		{[]string{"query", "-f", path, "--encoding", "windows-1252"}, "", "café €"},
		{[]string{"query", "-f", path, "--encoding", "western"}, "", `unknown encoding "western"`},
		{[]string{"shell", "--encoding", "windows-1252"}, script, "café €"},
		{[]string{"shell"}, ".read ~/western.sql", "as in .encoding windows-1252"},
		{[]string{"shell"}, ".encoding windows-1252\n.read ~/western.sql", "café €"},
	} {
		cmd := exec.CommandContext(t.Context(), "scant", test.args...)
		cmd.Env, cmd.Stdin = append(os.Environ(), "HOME="+home), strings.NewReader(test.stdin)
		printed, err := cmd.CombinedOutput()
		if !strings.Contains(string(printed), test.want) || (err == nil) != (test.want == "café €") {
			t.Errorf("%s with %q: got %s and %v, want %s", test.args, test.stdin, printed, err, test.want)
		}
	}
}
