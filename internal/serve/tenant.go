package serve

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/scant-sql/scant"
	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/ask"
	"github.com/scant-sql/scant/internal/catalog"
	"github.com/scant-sql/scant/internal/guard"
	"github.com/scant-sql/scant/internal/pgcatalog"
	"github.com/scant-sql/scant/internal/sqltext"
)

// A tenant is a user's policy and engine. What the engine lacks, no statement or
// error can show, whatever gets past the guard.
type tenant struct {
	options *Options
	user    User
	policy  guard.Policy
	catalog pgcatalog.Memory

	// mu guards the start of the engine. What it sets never changes afterwards.
	mu     sync.Mutex
	engine *scant.Engine
	// local are the server's settings that each connection has to make for itself.
	local []setting
	zone  string
}

type setting struct{ name, value string }

func newTenant(options *Options, user User, views []guard.View) (*tenant, error) {
	t := &tenant{options: options, user: user}
	for _, source := range options.Sources {
		if slices.Contains(user.Sources, source.Name) {
			t.policy.Sources = append(t.policy.Sources, guard.Source{Name: source.Name, Options: source.Options})
		}
	}
	for _, view := range views {
		if !slices.ContainsFunc(view.Sources, func(name string) bool { return !slices.Contains(user.Sources, name) }) {
			t.policy.Views = append(t.policy.Views, view)
		}
	}
	var err error
	t.policy.Folders, err = guard.NewFolders(user.Folders)
	return t, err
}

// start opens the engine, unless it is open.
func (t *tenant) start(ctx context.Context) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.engine != nil {
		return nil
	}
	engine, err := scant.Open(t.options.Engine)
	if err != nil {
		return err
	}
	if err := t.furnish(ctx, engine); err != nil {
		return errors.Join(err, engine.Close())
	}
	t.engine = engine
	return nil
}

func (t *tenant) furnish(ctx context.Context, engine *scant.Engine) error {
	for _, source := range t.options.Sources {
		if slices.Contains(t.user.Sources, source.Name) {
			if err := engine.Attach(source.Name, borrowed{source.Source}); err != nil {
				return err
			}
		}
	}
	for _, view := range t.options.Views {
		if slices.ContainsFunc(t.policy.Views, func(v guard.View) bool { return v.Name == view.Name }) {
			if err := engine.DefineView(ctx, view); err != nil {
				return fmt.Errorf("view %q: %w", view.Name, err)
			}
		}
	}
	if err := t.applySettings(ctx, engine); err != nil {
		return err
	}
	changeable := slices.Clone(duckSettings)
	for _, setting := range t.local {
		changeable = append(changeable, setting.name)
	}
	return engine.Confine(ctx, scant.Confinement{Folders: t.user.Folders, Settings: changeable})
}

// applySettings makes for the whole engine those that DuckDB can, since they are locked afterwards.
func (t *tenant) applySettings(ctx context.Context, engine *scant.Engine) (err error) {
	conn, err := engine.Connect()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, conn.Close()) }()
	t.local = nil
	err = t.options.Settings(ctx, func(ctx context.Context, name, value string) error {
		if source, isSources := t.ownerOf(name); isSources && source == "" {
			return nil // It belongs to a source that this user lacks.
		}
		if err := conn.Set(ctx, name, value); err != nil {
			return err
		}
		if ask.Exec(ctx, conn, "SET GLOBAL "+sqltext.QuoteName(name)+" = "+sqltext.QuoteString(value)) != nil {
			t.local = append(t.local, setting{strings.ToLower(name), value})
		}
		return nil
	})
	if err == nil {
		t.zone, err = currentSetting(ctx, conn, "TimeZone")
	}
	return err
}

// ownerOf reports whether any source has a setting, and which of the user's does.
func (t *tenant) ownerOf(name string) (owner string, found bool) {
	for _, source := range t.options.Sources {
		if slices.ContainsFunc(borrowed{source.Source}.Settings(), func(s connector.Setting) bool { return strings.EqualFold(s.Name, name) }) {
			if found = true; slices.Contains(t.user.Sources, source.Name) {
				return source.Name, true
			}
		}
	}
	return "", found
}

func (t *tenant) close() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.engine == nil {
		return nil
	}
	return t.engine.Close()
}

// borrowed is a source that outlives the engine.
type borrowed struct{ connector.Source }

func (borrowed) Close() error { return nil }

func (b borrowed) Settings() []connector.Setting { return catalog.Source{Source: b.Source}.Settings() }
