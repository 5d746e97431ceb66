package main

import (
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

const consoleWidth, consoleHeight = 60, 16

// A console is a program in a pseudo-terminal, and the screen that it draws there. Like
// some real terminals, it answers no questions.
type console struct {
	t     *testing.T
	cmd   *exec.Cmd
	tty   *os.File
	drawn chan struct{}

	mu     sync.Mutex
	screen *vt.Emulator
	raw    strings.Builder
}

// startConsole runs a command in dir, which is also its home.
func startConsole(t *testing.T, dir string, env []string, command ...string) *console {
	c := &console{t: t, cmd: exec.CommandContext(t.Context(), command[0], command[1:]...), drawn: make(chan struct{})}
	c.cmd.Dir = dir
	c.cmd.Env = append([]string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "TERM=xterm-256color", "LANG=C.UTF-8", "PAGER=", "AWS_EC2_METADATA_DISABLED=true",
	}, env...)
	var err error
	if c.tty, err = pty.StartWithSize(c.cmd, &pty.Winsize{Cols: consoleWidth, Rows: consoleHeight}); err != nil {
		t.Fatal(err)
	}
	c.screen = vt.NewEmulator(consoleWidth, consoleHeight)
	go func() { _, _ = io.Copy(io.Discard, c.screen) }()
	go func() {
		defer close(c.drawn)
		_, _ = io.Copy(c, c.tty) // It ends with an error when the program has gone.
	}()
	t.Cleanup(func() {
		_ = c.cmd.Wait() // The test's context has killed it.
		_ = c.tty.Close()
		<-c.drawn
		_ = c.screen.InputPipe().(io.Closer).Close()
	})
	return c
}

func (c *console) Write(output []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.raw.Write(output)
	return c.screen.Write(output)
}

func (c *console) press(keys string) {
	c.t.Helper()
	if _, err := c.tty.WriteString(keys); err != nil {
		c.t.Fatal(err)
	}
}

var lineEnds = regexp.MustCompile(` *\r?\n`)

// text returns the screen without the blanks at its edges.
func (c *console) text() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return strings.TrimRight(lineEnds.ReplaceAllString(c.screen.String(), "\n"), " \n")
}

func (c *console) sent(bytes string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return strings.Contains(c.raw.String(), bytes)
}

// see waits until the screen ends with text, in which * stands for any part of a line.
func (c *console) see(text string) {
	c.t.Helper()
	if !c.sees(text, time.Minute) {
		c.t.Fatalf("the screen does not end with\n%s\nIt is:\n%s", text, c.text())
	}
}

func (c *console) sees(text string, within time.Duration) bool {
	pattern := regexp.MustCompile(strings.ReplaceAll(regexp.QuoteMeta(text), `\*`, ".*") + "$")
	for deadline := time.Now().Add(within); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if pattern.MatchString(c.text()) {
			return true
		}
	}
	return false
}

func (c *console) wantExit(status int) {
	c.t.Helper()
	_ = c.cmd.Wait() // The status is checked below.
	<-c.drawn
	if got := c.cmd.ProcessState.ExitCode(); got != status {
		c.t.Fatalf("exit %d, want %d:\n%s", got, status, c.text())
	}
}
