package rig

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/scant-sql/scant/bench/race"
)

// childGrace is how long a child has to end by itself.
const childGrace = 20 * time.Second

// A Child is a program that answers each line of its input, and ends with it.
type Child struct {
	Output *bufio.Reader
	// Close waits for the program's end. The workload's end calls it too.
	Close func()

	cmd   *exec.Cmd
	input io.WriteCloser
}

// Command is a program whose complaints are shown.
func (b *Bench) Command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(b.Ctx, program, args...)
	cmd.Env, cmd.Stderr = os.Environ(), os.Stderr
	return cmd
}

// Script is the command for a file in bench/python, which may import the package scant.
func (b *Bench) Script(interpreter, name string, args ...string) *exec.Cmd {
	cmd := b.Command(interpreter, append([]string{"bench/python/" + name}, args...)...)
	cmd.Env = append(cmd.Env, "PYTHONPATH=python")
	return cmd
}

// Installed returns the path of a peer's file, or a [race.NotRun]. With no path, it asks only whether peers run.
func (b *Bench) Installed(path ...string) (string, error) {
	if b.Peers == "" {
		return "", race.NotRun("peers were left out")
	}
	file := filepath.Join(b.Peers, filepath.Join(path...))
	if _, err := os.Stat(file); err != nil {
		return "", race.NotRun("it is not installed")
	}
	return file, nil
}

// Start starts a child, whose memory does not count as Scant's.
func (b *Bench) Start(cmd *exec.Cmd) (*Child, error) {
	input, inputErr := cmd.StdinPipe()
	output, outputErr := cmd.StdoutPipe()
	if err := errors.Join(inputErr, outputErr); err != nil {
		return nil, err
	}
	// A group of its own lets a script be killed together with its JVM.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	c := &Child{cmd: cmd, input: input, Output: bufio.NewReader(output)}
	c.Close = sync.OnceFunc(c.close)
	b.others = append(b.others, cmd.Process.Pid)
	b.Cleanup(c.Close)
	return c, nil
}

// Tree returns the child and the processes below it.
func (c *Child) Tree() Tree { return Tree{Root: c.cmd.Process.Pid} }

// Ask sends a line.
func (c *Child) Ask(line string) error {
	_, err := fmt.Fprintln(c.input, line)
	return err
}

// Rows is a [race.Asker] for a child that answers with a JSON list of rows.
func (c *Child) Rows(request string) ([]string, error) {
	if err := c.Ask(request); err != nil {
		return nil, err
	}
	line, err := c.Output.ReadBytes('\n')
	if err != nil {
		return nil, errors.New("it ended without an answer")
	}
	var rows []string
	err = json.Unmarshal(line, &rows)
	return rows, err
}

// Kill ends the child and its group at once. It must not follow Close.
func (c *Child) Kill() { _ = c.cmd.Cancel() }

// close ignores the program's status, since its answers have been checked.
func (c *Child) close() {
	_ = c.input.Close()
	late := time.AfterFunc(childGrace, c.Kill)
	_, _ = io.Copy(io.Discard, c.Output)
	late.Stop()
	c.Kill()
	_ = c.cmd.Wait()
}
