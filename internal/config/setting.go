package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/sourceurl"
)

// A Setting is an entry of [settings].
type Setting struct {
	Place
	Name, Value string
	// variables are those that the value came from.
	variables []string
}

// IsSources reports whether the setting belongs to a kind of source, as python.timeout does.
func (s Setting) IsSources() bool { return strings.Contains(s.Name, ".") }

// Refused returns the error for a setting that could not be made. The cause is left
// out where it could quote a secret, whole or in part.
func (s Setting) Refused(cause error) error {
	isUnknown := strings.Contains(cause.Error(), "unrecognized configuration parameter")
	if len(s.variables) > 0 && !isUnknown {
		return s.Errorf("setting %s: it does not take the value from %s; give that with --set to see why", s.Name, strings.Join(s.variables, " and "))
	}
	return s.Errorf("setting %s: %w", s.Name, cause)
}

// readSettings takes python.timeout as TOML does, as a key within a table, or in quotes.
func (f *File) readSettings(table map[string]any, within ...string) error {
	path := append([]string{"settings"}, within...)
	for _, name := range f.inOrder(table, path...) {
		key := append(slices.Clone(path), name)
		if inner, ok := table[name].(map[string]any); ok {
			if err := f.readSettings(inner, key[1:]...); err != nil {
				return err
			}
			continue
		}
		setting := Setting{Place: f.Place(key...), Name: strings.Join(key[1:], ".")}
		if err := setting.read(table[name]); err != nil {
			return setting.Errorf("setting %s: %w", setting.Name, err)
		}
		if strings.HasSuffix(strings.ToLower(setting.Name), "_directory") {
			setting.Value = f.Resolve(setting.Value)
		}
		if setting.IsSources() {
			setting.Name = strings.ToLower(setting.Name)
			if err := setting.check(); err != nil {
				return err
			}
		}
		f.Settings = append(f.Settings, setting)
	}
	return nil
}

func (s *Setting) read(value any) (err error) {
	switch value := value.(type) {
	case string:
		s.Value, err = substitute(value, func(r reference) (string, error) {
			s.variables = append(s.variables, "${"+r.name+"}")
			return r.value()
		})
	case bool, int64, float64:
		s.Value = fmt.Sprint(value)
	default:
		err = errors.New("its value must be text, a number, true or false")
	}
	return err
}

// check tests a source's setting now, whether or not such a source is attached.
func (s Setting) check() error {
	declared := sourceurl.Settings()
	at := slices.IndexFunc(declared, func(d connector.Setting) bool { return d.Name == s.Name })
	if at < 0 {
		var names []string
		for _, d := range declared {
			names = append(names, d.Name)
		}
		return s.Errorf("unknown setting %s: the sources have %s", s.Name, strings.Join(names, ", "))
	}
	if check := declared[at].Check; check != nil && s.Value != "" {
		if err := check(s.Value); err != nil {
			return s.Refused(err)
		}
	}
	return nil
}
