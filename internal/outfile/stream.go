package outfile

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/term"

	"github.com/scant-sql/scant/internal/display"
)

// stream is a pipe, a device or a file that is already open, such as /dev/stdout. DuckDB
// writes to a pipe of ours, which is passed on. By itself it would empty a file that
// standard output appends to, could not be interrupted while a reader stalls, and would
// have the process killed when a reader leaves.
type stream struct {
	target, dir    string
	reader, writer *os.File

	ctx  context.Context
	stop func() bool
	// passed gets the outcome of passing the data on.
	passed chan error
}

// readerPoll is how often a named pipe is checked for a reader.
const readerPoll = 20 * time.Millisecond

func newStream(target string) (Target, error) {
	s := &stream{target: target}
	var err error
	if s.reader, s.writer, err = os.Pipe(); err != nil {
		return nil, err
	}
	if s.dir, err = os.MkdirTemp("", "scant-"); err == nil {
		err = os.Symlink(fmt.Sprint("/dev/fd/", s.writer.Fd()), s.Path())
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *stream) Path() string { return filepath.Join(s.dir, filepath.Base(s.target)) }

func (s *stream) Start(ctx context.Context, fail func(error)) error {
	file, err := s.open(ctx)
	if err != nil {
		return cause(err)
	}
	isOurs := file != os.Stdout && file != os.Stderr
	s.ctx, s.passed = ctx, make(chan error, 1)
	go func() {
		err := pass(file, s.reader)
		if isOurs {
			err = cmp.Or(err, file.Close())
		}
		if err != nil {
			fail(cause(err))
		}
		s.passed <- cause(err)
	}()
	// DuckDB sees an interrupt only between writes.
	s.stop = context.AfterFunc(ctx, func() {
		if isOurs {
			_ = file.SetWriteDeadline(time.Now())
		}
		_, _ = io.Copy(io.Discard, s.reader)
	})
	return nil
}

// pass copies data as it is, except that a terminal gets its control characters as escapes.
func pass(to *os.File, from io.Reader) error {
	if !isTerminal(to) {
		// The wrappers keep the copy out of splice(2), which would lock the pipe while it waits.
		_, err := io.Copy(struct{ io.Writer }{to}, struct{ io.Reader }{from})
		return err
	}
	for lines := bufio.NewReader(from); ; {
		line, err := lines.ReadString('\n')
		if _, err := io.WriteString(to, display.PrintableLayout(line)); err != nil {
			return err
		}
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// isTerminal avoids Fd, after which a file would take no deadline.
func isTerminal(file *os.File) (is bool) {
	if raw, err := file.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { is = term.IsTerminal(int(fd)) }) // A closed file fails its write.
	}
	return is
}

func (s *stream) open(ctx context.Context) (*os.File, error) {
	info, err := os.Stat(s.target)
	if err != nil {
		return nil, err
	}
	for _, standard := range []*os.File{os.Stdout, os.Stderr} {
		if own, err := standard.Stat(); err == nil && os.SameFile(info, own) {
			return standard, nil
		}
	}
	for {
		file, err := os.OpenFile(s.target, os.O_WRONLY|os.O_APPEND|syscall.O_NONBLOCK, 0)
		if !errors.Is(err, syscall.ENXIO) || info.Mode()&os.ModeNamedPipe == 0 {
			return file, err
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(readerPoll):
		}
	}
}

func (s *stream) Finish() error {
	if err := s.writer.Close(); err != nil {
		return err
	}
	select {
	case err := <-s.passed:
		s.stop()
		return cmp.Or(err, context.Cause(s.ctx))
	case <-s.ctx.Done():
		return context.Cause(s.ctx)
	}
}

func (s *stream) Close() error {
	_, _ = s.writer.Close(), s.reader.Close() // Finish has reported any failure that matters.
	return os.RemoveAll(s.dir)
}
