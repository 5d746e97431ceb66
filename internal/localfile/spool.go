package localfile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/scant-sql/scant/internal/blocking"
	"github.com/scant-sql/scant/internal/sqltext"
)

// SpoolPipes returns the statement with a copy in place of each pipe that it reads.
func (c *Conn) SpoolPipes(ctx context.Context, statement sqltext.Statement) (sqltext.Statement, error) {
	spooled, err := statement.ReplaceFiles(func(path string) (string, error) { return c.spool(ctx, path) })
	if err != nil || spooled.Text() == statement.Text() {
		return statement, err
	}
	return c.parse(ctx, spooled.Text())
}

// spool returns a path to read in place of a pipe, such as /dev/stdin, and any
// other path as it is. A statement is bound more than once, and each time DuckDB
// would eat the start of the pipe. The copy lasts as long as the connection, since
// a view may name it.
func (c *Conn) spool(ctx context.Context, path string) (string, error) {
	// A text that may not be read may be no path at all. If it is one, DuckDB refuses it.
	if info, _ := c.store.stat(path); info == nil || info.Mode()&os.ModeNamedPipe == 0 {
		return path, nil
	}
	dir, err := os.MkdirTemp("", "scant-")
	if err != nil {
		return "", err
	}
	copied := filepath.Join(dir, filepath.Base(path))
	c.spooled = append(c.spooled, copied)

	// Opening or reading a pipe blocks until its writer acts.
	if _, err := blocking.Call(ctx, func() (any, error) { return nil, copyPipe(ctx, path, copied) }); err != nil {
		return "", fmt.Errorf("read the pipe %s: %w", path, err)
	}
	c.store.pipes.Store(copied, path)
	return copied, nil
}

func copyPipe(ctx context.Context, from, to string) error {
	pipe, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = pipe.Close() }()
	defer context.AfterFunc(ctx, func() { _ = pipe.Close() })()
	file, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, pipe)
	return errors.Join(err, file.Close())
}
