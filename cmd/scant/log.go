package main

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/scant-sql/scant/internal/display"
	"github.com/scant-sql/scant/internal/secret"
)

// logPlainly has warnings written as sentences, unless the user asked for a log.
func (s *setup) logPlainly(cmd *cobra.Command) {
	if !cmd.Flags().Changed("log-level") {
		s.logger = slog.New(plainLog{levels: s.logger.Handler()})
	}
}

// plainLog writes log records as sentences, for a person.
type plainLog struct {
	levels slog.Handler
	attrs  []slog.Attr
}

func (l plainLog) Enabled(ctx context.Context, level slog.Level) bool {
	return l.levels.Enabled(ctx, level)
}
func (l plainLog) WithGroup(string) slog.Handler { return l }

func (l plainLog) WithAttrs(attrs []slog.Attr) slog.Handler {
	return plainLog{l.levels, slices.Concat(l.attrs, attrs)}
}

func (l plainLog) Handle(_ context.Context, record slog.Record) error {
	line := strings.Replace(strings.ToLower(record.Level.String()), "warn", "warning", 1) + ": " + record.Message
	attrs := slices.Clone(l.attrs)
	for attr := range record.Attrs {
		attrs = append(attrs, attr)
	}
	for _, attr := range attrs {
		if attr.Key == "error" {
			line += ": " + attr.Value.String()
		} else {
			line += " (" + attr.Key + " " + attr.Value.String() + ")"
		}
	}
	tell("%s", line)
	return nil
}

// tell writes a line to standard error.
func tell(format string, args ...any) {
	_, _ = fmt.Fprintln(terminal, display.PrintableLines(fmt.Sprintf(format, args...))) // There is nowhere else to say so.
}

// printableError keeps an error from showing a secret, and the data that it quotes from steering the terminal.
func printableError(err error) string { return display.PrintableLines(secret.Hide(err.Error())) }
