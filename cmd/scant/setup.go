package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/scant-sql/scant"
	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/config"
	"github.com/scant-sql/scant/internal/sourceurl"
)

// A setup is what the config file and the flags ask for. The flags win.
type setup struct {
	flags  *engineFlags
	config *config.File
	logger *slog.Logger
}

// open starts an engine with the sources and the saved views. It contacts no source.
func (s *setup) open(ctx context.Context) (*scant.Engine, error) {
	engine, err := scant.Open(scant.Options{Logger: s.logger, SourceSettings: s.sourceSettings()})
	if err != nil {
		return nil, err
	}
	if err = s.attachAll(engine.Attach); err == nil {
		err = s.defineViews(ctx, engine)
	}
	if err != nil {
		return nil, errors.Join(err, engine.Close())
	}
	return engine, nil
}

// connect opens a connection that has the settings.
func (s *setup) connect(ctx context.Context, engine *scant.Engine) (*scant.Conn, error) {
	conn, err := engine.Connect()
	if err != nil {
		return nil, err
	}
	if err := s.setAll(ctx, conn.Set); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

// withConn gives use the one connection of an engine that ends with it.
func (s *setup) withConn(ctx context.Context, use func(*scant.Conn) error) (err error) {
	engine, err := s.open(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, engine.Close()) }()
	conn, err := s.connect(ctx, engine)
	if err != nil {
		return err
	}
	return use(conn)
}

func (s *setup) attachAll(attach func(string, connector.Source) error) error {
	for _, entry := range s.config.Sources {
		if s.flags.attaches(entry.Name) {
			continue
		}
		source := entry.Open()
		if err := attach(entry.Name, source); err != nil {
			return errors.Join(entry.Errorf("%w", err), source.Close())
		}
	}
	for _, attachment := range s.flags.attachments {
		name, url, ok := sourceurl.CutName(attachment)
		if !ok {
			return errors.New("--attach takes NAME=URL, as in --attach pg=postgres://me@localhost/shop")
		}
		if err := sourceurl.Attach(attach, name, url); err != nil {
			return err
		}
	}
	return nil
}

// attaches reports whether an --attach has the name.
func (f *engineFlags) attaches(name string) bool {
	return slices.ContainsFunc(f.attachments, func(attachment string) bool {
		given, _, ok := sourceurl.CutName(attachment)
		return ok && strings.EqualFold(given, name)
	})
}

func (s *setup) defineViews(ctx context.Context, engine *scant.Engine) error {
	for _, view := range s.config.Views {
		if err := engine.DefineView(ctx, scant.View{Name: view.Name, SQL: view.SQL, Dir: s.config.Dir}); err != nil {
			return view.Errorf("view %q: %w", view.Name, err)
		}
	}
	return nil
}

// sourceSettings go to the engine, so that they hold for a source that is attached later too.
func (s *setup) sourceSettings() map[string]string {
	values := map[string]string{}
	for _, setting := range s.config.Settings {
		if setting.IsSources() {
			values[setting.Name] = setting.Value
		}
	}
	return values
}

// setAll makes the other settings of the file, and then those of --set.
func (s *setup) setAll(ctx context.Context, set func(ctx context.Context, name, value string) error) error {
	for _, setting := range s.config.Settings {
		if setting.IsSources() {
			continue
		}
		if err := set(ctx, setting.Name, setting.Value); err != nil {
			return setting.Refused(err)
		}
	}
	for _, setting := range s.flags.settings {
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
