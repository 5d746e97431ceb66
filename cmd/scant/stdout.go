package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"
)

var errReaderLeft = errors.New("standard output was closed")

// stdout is standard output, but gives way to Ctrl-C while its reader is not reading.
type stdout struct{ ctx context.Context }

func (s stdout) Write(text []byte) (int, error) {
	done := make(chan error, 1)
	go func() {
		_, err := os.Stdout.Write(text)
		done <- err
	}()
	select {
	case <-s.ctx.Done():
		return 0, s.ctx.Err()
	case err := <-done:
		if errors.Is(err, syscall.EPIPE) {
			return 0, errReaderLeft
		}
		if err != nil {
			return 0, fmt.Errorf("write the results: %w", err)
		}
		return len(text), nil
	}
}
