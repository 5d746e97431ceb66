package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"github.com/spf13/cobra"

	"github.com/scant-sql/scant/connector"
)

// engineFlags are shared by the commands that attach sources.
type engineFlags struct {
	attachments []string
	settings    []string
	logLevel    string
}

func (f *engineFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.attachments, "attach", nil, "attach a source as `NAME=URL`: "+urlForms)
	flags.StringArrayVar(&f.settings, "set", nil, "change a setting, as `KEY=VALUE`: pushdown=false, a source's, or DuckDB's")
	flags.StringVar(&f.logLevel, "log-level", "warn", "log to standard error from this `LEVEL`: debug, info, warn or error")
}

func (f *engineFlags) logger(cmd *cobra.Command) (*slog.Logger, error) {
	var level slog.Level
	if level.UnmarshalText([]byte(f.logLevel)) != nil {
		return nil, fmt.Errorf("unknown log level %q: choose from debug, info, warn, error", f.logLevel)
	}
	return slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: level})), nil
}

func (f *engineFlags) attachAll(to func(string, connector.Source) error) error {
	for _, attachment := range f.attachments {
		if err := attach(to, attachment); err != nil {
			return err
		}
	}
	return nil
}

func (f *engineFlags) setAll(ctx context.Context, set func(ctx context.Context, name, value string) error) error {
	for _, setting := range f.settings {
		name, value, ok := strings.Cut(setting, "=")
		if !ok {
			return errors.New("--set takes KEY=VALUE, as in --set pushdown=false")
		}
		if err := set(ctx, name, value); err != nil {
			return fmt.Errorf("--set: %w", err)
		}
	}
	return nil
}
