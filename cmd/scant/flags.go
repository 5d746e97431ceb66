package main

import (
	"fmt"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"github.com/scant-sql/scant/internal/config"
	"github.com/scant-sql/scant/internal/display"
	"github.com/scant-sql/scant/internal/sourceurl"
)

// engineFlags are shared by the commands that attach sources.
type engineFlags struct {
	config      string
	attachments []string
	settings    []string
	logLevel    string
}

func (f *engineFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.config, "config", "", "read sources, settings and views from `FILE`, in place of the scant.toml in your config folder")
	flags.StringArrayVar(&f.attachments, "attach", nil, "attach a source as `NAME=URL`: "+sourceurl.Forms)
	flags.StringArrayVar(&f.settings, "set", nil, "change a setting, as `KEY=VALUE`: pushdown=false, a source's, or DuckDB's")
	flags.StringVar(&f.logLevel, "log-level", "warn", "log to standard error from this `LEVEL`: debug, info, warn or error")
	completeWith(cmd, "log-level", "debug", "info", "warn", "error")
	cobra.CheckErr(cmd.MarkFlagFilename("config", "toml"))
}

// load reads the config file, and starts nothing.
func (f *engineFlags) load(cmd *cobra.Command) (*setup, error) {
	var level slog.Level
	if level.UnmarshalText([]byte(f.logLevel)) != nil {
		return nil, fmt.Errorf("unknown log level %q: choose from debug, info, warn, error", f.logLevel)
	}
	file, err := f.loadConfig(cmd)
	if err != nil {
		return nil, err
	}
	if level <= slog.LevelWarn {
		for _, warning := range file.Warnings {
			cmd.PrintErrln("scant:", display.PrintableLines(warning))
		}
	}
	logger := slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: level}))
	return &setup{flags: f, config: file, logger: logger}, nil
}

// loadConfig never reads the current folder's file unasked: it may have come with someone else's files.
func (f *engineFlags) loadConfig(cmd *cobra.Command) (*config.File, error) {
	switch {
	case f.config != "":
		return config.Load(f.config)
	case cmd.Flags().Changed("config"):
		return nil, fmt.Errorf("--config takes a file; for none, give %s", os.DevNull)
	}
	file, err := config.LoadUser()
	if err != nil {
		return nil, err
	}
	if local, err := os.Stat(config.FileName); err == nil {
		if own, err := os.Stat(file.Path); err != nil || !os.SameFile(local, own) {
			file.Warnings = append(file.Warnings,
				"the scant.toml in this folder is not used, since it can run code and send your secrets: if you trust it, add --config scant.toml")
		}
	}
	return file, nil
}
