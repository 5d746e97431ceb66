package config

import (
	"context"
	"strings"
	"unicode"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/sourceurl"
)

// A Source is an entry of [sources].
type Source struct {
	Place
	Name string
	// url still has its references.
	url, dir string
}

// Open returns the source, and does not contact it. If its URL cannot be used, as when
// a variable is not set, only the queries that need it fail.
func (s Source) Open() connector.Source {
	url, err := ExpandURL(s.url)
	var source connector.Source
	if err == nil {
		source, err = sourceurl.Open(s.dir, url)
	}
	if err != nil {
		return unusable{s.Errorf("%w", err)}
	}
	return source
}

type unusable struct{ cause error }

func (u unusable) Begin(context.Context, connector.Query) (connector.Session, error) {
	return nil, u.cause
}

func (unusable) Close() error { return nil }

// Settings lets a setting that is meant for this source be given all the same.
func (unusable) Settings() []connector.Setting { return sourceurl.Settings() }

func (f *File) readSources(table map[string]any) error {
	for _, name := range f.inOrder(table, "sources") {
		place := f.Place("sources", name)
		url, ok := table[name].(string)
		if !ok {
			return place.Errorf(`source %q: write it under [sources] as NAME = "URL", where the URL is %s`, name, sourceurl.Forms)
		}
		if strings.ContainsFunc(url, unicode.IsControl) { // As from "data\new.db".
			return place.Errorf("source %q: its URL holds a control character; %s", name, backslashAdvice)
		}
		if _, err := substitute(url, func(reference) (string, error) { return "", nil }); err != nil {
			return place.Errorf("source %q: %w", name, err)
		}
		f.Sources = append(f.Sources, Source{place, name, url, f.Dir})
	}
	return nil
}
