// Package export runs COPY … TO a local path: it reads the path and the options, adds
// Scant's own, and has package outfile move the output into place once it is whole.
package export

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/scant-sql/scant/internal/duck"
	"github.com/scant-sql/scant/internal/outfile"
)

// An Export is the file or folder of a COPY … TO. A nil one does nothing.
type Export struct {
	path   string
	target outfile.Target
}

func (e *Export) failed(cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("export to %s: %w", e.path, cause)
}

// Start comes before the writing. It calls cancel if the destination stops taking data.
func (e *Export) Start(ctx context.Context, cancel context.CancelCauseFunc) error {
	if e == nil {
		return nil
	}
	return e.failed(e.target.Start(ctx, func(err error) { cancel(e.failed(err)) }))
}

// Finish moves the output of a COPY that has succeeded into place.
func (e *Export) Finish() error { return e.failed(e.target.Finish()) }

// Close discards whatever was not finished.
func (e *Export) Close() error {
	if e == nil {
		return nil
	}
	return e.failed(e.target.Close())
}

// Reveal puts the user's path for ours in an error of DuckDB's.
func (e *Export) Reveal(err error) error {
	if failure, ok := errors.AsType[duck.Error](err); ok && e != nil {
		return duck.Error(e.revealed(string(failure)))
	}
	return err
}

func (e *Export) revealed(text string) string {
	return strings.ReplaceAll(text, e.target.Path(), strings.TrimSuffix(e.path, "/"))
}
