package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"
)

var errReaderLeft = errors.New("standard output was closed")

// stdout is standard output, but gives way to Ctrl-C while its reader is not reading.
type stdout struct{ ctx context.Context }

// patience is how long a write can still take after Ctrl-C, so that a reader is told that its rows are not whole.
const patience = 250 * time.Millisecond

func (s stdout) Write(text []byte) (int, error) {
	done := make(chan error, 1)
	go func() {
		_, err := os.Stdout.Write(text)
		done <- err
	}()
	var err error
	select {
	case err = <-done:
	case <-s.ctx.Done():
		select {
		case err = <-done:
		case <-time.After(patience):
			return 0, s.ctx.Err()
		}
	}
	if errors.Is(err, syscall.EPIPE) {
		return 0, errReaderLeft
	}
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EFBIG) || errors.Is(err, syscall.EDQUOT) {
		return 0, fmt.Errorf("the results are cut short: %w; make room, or write to another disk", err)
	}
	if err != nil {
		return 0, fmt.Errorf("write the results: %w", err)
	}
	return len(text), nil
}
