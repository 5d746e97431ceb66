package pgsession

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/scant-sql/scant/internal/pgcatalog"
	"github.com/scant-sql/scant/internal/pgwire"
)

// start gives the settings their first values.
func (s *session) start(ctx context.Context, sources []string) error {
	s.values = map[string]string{}
	for key, p := range parameterByKey {
		s.values[key] = p.initial
	}
	// With every source on the path, a tool that knows nothing of schemas still finds the tables.
	s.values[searchPath] = pgcatalog.ViewSchema
	for _, source := range sources {
		s.values[searchPath] += ", " + pgcatalog.QuoteIfNeeded(source)
	}
	var major, minor int
	version := s.client.Parameter("server_version")
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err != nil {
		return fmt.Errorf("server_version %q: %w", version, err)
	}
	s.values["server_version"], s.values["server_version_num"] = version, fmt.Sprint(major*10000+minor)
	s.values["session_authorization"] = s.client.User
	s.initial, s.lasting = maps.Clone(s.values), maps.Clone(s.values)
	for key, p := range parameterByKey {
		if !p.reported {
			continue
		}
		value, err := s.Setting(ctx, key)
		if err != nil {
			return err
		}
		s.client.Report(p.name, value)
	}

	asked, err := readOptions(s.client.Startup["options"])
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(s.client.Startup)) {
		if name != "options" {
			asked = append(asked, [2]string{name, s.client.Startup[name]})
		}
	}
	for _, setting := range asked {
		if err := s.set(ctx, setting[0], &setting[1], false); err != nil {
			return err
		}
	}
	s.initial = maps.Clone(s.values)
	return nil
}

var (
	optionWord = regexp.MustCompile(`(?:\\.|[^\s\\])+`)
	escaped    = regexp.MustCompile(`\\(.)`)
)

// readOptions reads the names and values in PGOPTIONS: -c name=value and --name=value.
func readOptions(options string) (settings [][2]string, err error) {
	words := optionWord.FindAllString(options, -1)
	for len(words) > 0 {
		word := words[0]
		if words = words[1:]; word == "-c" && len(words) > 0 {
			word, words = word+words[0], words[1:]
		}
		name, value, ok := strings.Cut(escaped.ReplaceAllString(word, "$1"), "=")
		if !ok || !strings.HasPrefix(name, "-c") && !strings.HasPrefix(name, "--") {
			return nil, pgwire.Errorf("42601", "invalid option %q: write -c name=value", word)
		}
		settings = append(settings, [2]string{strings.ReplaceAll(name[2:], "-", "_"), value})
	}
	return settings, nil
}
