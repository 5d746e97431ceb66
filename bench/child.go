package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
)

// A child is a Python script that answers each line of its input, and ends with it.
type child struct {
	cmd    *exec.Cmd
	input  io.WriteCloser
	output *bufio.Reader
}

// script is the command for a file in bench/python, which may import the package scant.
func script(ctx context.Context, interpreter, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, interpreter, append([]string{"bench/python/" + name}, args...)...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "PYTHONPATH=python"), os.Stderr
	return cmd
}

func startChild(cmd *exec.Cmd) (*child, error) {
	input, inputErr := cmd.StdinPipe()
	output, outputErr := cmd.StdoutPipe()
	if err := errors.Join(inputErr, outputErr); err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &child{cmd: cmd, input: input, output: bufio.NewReader(output)}, nil
}

func (c *child) ask(line string) error {
	_, err := fmt.Fprintln(c.input, line)
	return err
}

// close waits for the script's end. Its answers have been checked, so its status is of no use.
func (c *child) close() {
	_ = c.input.Close()
	_, _ = io.Copy(io.Discard, c.output)
	_ = c.cmd.Wait()
}
