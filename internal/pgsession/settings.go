package pgsession

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/scant-sql/scant/internal/pgcatalog"
	"github.com/scant-sql/scant/internal/pgsql"
	"github.com/scant-sql/scant/internal/pgwire"
)

// state holds the settings by their names in lower case. One of the engine's is there
// only while it is not at its default.
type state struct {
	values map[string]string
	// lasting is values without what SET LOCAL changed.
	lasting map[string]string
}

func (st state) clone() state { return state{maps.Clone(st.values), maps.Clone(st.lasting)} }

// set changes a setting. Nil restores the value that it had after start-up.
func (s *session) set(ctx context.Context, name string, value *string, local bool) error {
	if value != nil {
		text, err := keepable(*value)
		if err != nil {
			return err
		}
		value = &text
	}
	key := strings.Clone(strings.ToLower(name))
	p, text := parameterOf(key), s.initial[key]
	switch {
	case key == "role" || key == "session_authorization":
		if value != nil && *value != "none" && *value != s.client.User {
			return pgwire.Errorf("42501", "permission denied to act as %q: connect as that user", *value)
		}
		return nil
	case p.check == nil && !p.inEngine:
		return pgwire.Errorf("55P02", "parameter %q cannot be changed", p.name)
	case value == nil:
	case key == timeZone:
		text = zoneName(*value)
	case p.inEngine:
		text = *value
	default:
		var err error
		if text, err = p.check(*value); err != nil {
			return pgwire.Errorf("22023", "invalid value for parameter %q: %q: in Scant %v", p.name, *value, err)
		}
	}
	if strings.HasSuffix(key, isolation) && slices.Index(isolationLevels, text) > slices.Index(isolationLevels, "read committed") {
		s.Warn("Scant does not give " + strings.ToUpper(text) + ": each statement reads its sources afresh, as under READ COMMITTED")
	}

	previous := s.values[key]
	if err := s.apply(ctx, key, text); err != nil {
		return err
	}
	switch local = local || slices.Contains(transactionModes, key); {
	case !local:
		s.lasting[key] = text
	case s.client.Status() == idle: // Its transaction was this one statement.
		return s.apply(ctx, key, previous)
	}
	return nil
}

// apply puts a checked value into effect.
func (s *session) apply(ctx context.Context, key, value string) error {
	p := parameterOf(key)
	if p.inEngine {
		if err := s.Set(ctx, p.name, value); err != nil {
			return err
		}
	}
	s.values[key] = value
	if !p.reported {
		return nil
	}
	shown, err := s.Setting(ctx, key)
	if err == nil {
		s.client.Report(p.name, shown)
	}
	return err
}

// restore puts the settings back as they were.
func (s *session) restore(ctx context.Context, to state) error {
	to = to.clone()
	for key, value := range s.values {
		if value != to.values[key] {
			if err := s.apply(context.WithoutCancel(ctx), key, to.values[key]); err != nil {
				return err
			}
		}
	}
	s.lasting = to.lasting
	return nil
}

func (s *session) resetAll(ctx context.Context) error {
	to := state{maps.Clone(s.initial), s.initial}
	for _, mode := range transactionModes {
		to.values[mode] = s.values[mode]
	}
	return s.restore(ctx, to)
}

// Setting returns a setting as SHOW gives it.
func (s *session) Setting(ctx context.Context, name string) (string, error) {
	key := strings.ToLower(name)
	switch p := parameterOf(key); {
	case key == "role":
		return "none", nil
	case p.inEngine:
		return s.Engine.Setting(ctx, p.name)
	case slices.Contains(transactionModes, key) && s.values[key] == "":
		return s.values[defaultOf+key], nil
	}
	return s.values[key], nil
}

// Settings returns PostgreSQL's parameters, and those of the engine's that have been set.
func (s *session) Settings(ctx context.Context) []pgcatalog.Setting {
	var settings []pgcatalog.Setting
	for _, key := range slices.Sorted(maps.Keys(s.values)) {
		value, err := s.Setting(ctx, key)
		if err != nil {
			continue // The engine does not show every setting that it takes.
		}
		p := parameterOf(key)
		setting := pgcatalog.Setting{Name: p.name, Value: value, Default: s.initial[key], Fixed: p.check == nil && !p.inEngine}
		if s.values[key] == s.initial[key] {
			setting.Default = value
		}
		settings = append(settings, setting)
	}
	return settings
}

// SetConfig is the function set_config.
func (s *session) SetConfig(ctx context.Context, name string, value *string, local bool) (string, error) {
	if err := s.set(ctx, name, value, local); err != nil {
		return "", err
	}
	if local && value != nil && s.client.Status() == idle {
		return *value, nil
	}
	return s.Setting(ctx, name)
}

// SearchPath returns the schemas in which a bare name is looked for.
func (s *session) SearchPath() []string {
	list, _ := pgsql.Parse(s.values[searchPath])
	var path []string
	for _, element := range list.Split(",") {
		if name, rest := element.DottedName(); len(rest) == 0 {
			path = append(path, strings.Join(name, "."))
		} else {
			path = append(path, strings.TrimSpace(element.String()))
		}
	}
	return path
}
