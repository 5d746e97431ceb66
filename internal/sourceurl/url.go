// Package sourceurl turns a URL, as --attach takes it, into one of the built-in sources.
package sourceurl

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/secret"
	"github.com/scant-sql/scant/sources/mysql"
	"github.com/scant-sql/scant/sources/paimon"
	"github.com/scant-sql/scant/sources/postgres"
	"github.com/scant-sql/scant/sources/python"
	"github.com/scant-sql/scant/sources/sqlite"
)

// Forms lists the URLs that Open takes, for help and error messages.
const Forms = "postgres://USER@HOST/DATABASE, mysql://USER@HOST/DATABASE, sqlite:FILE, paimon:DIR or python:FILE.py"

var errUnknownForm = errors.New("its URL must be one of " + Forms)

// Open returns the source at a URL, without contacting it. Its errors never repeat
// the URL, which may hold a password. Relative paths and Python modules are looked
// for in dir, or in the current folder if that is empty.
func Open(dir, url string) (connector.Source, error) {
	scheme, location, _ := strings.Cut(url, ":")
	if location == "" {
		return nil, errUnknownForm
	}
	switch scheme {
	case "postgres", "postgresql":
		return orNil(postgres.New(withFilesIn(dir, url)))
	case "mysql", "mariadb":
		return orNil(mysql.New(withFilesIn(dir, url)))
	case "sqlite", "paimon", "python":
		// Errors and plans show a path. A store's URL is checked by the source.
		if isPath := scheme != "paimon" || !strings.Contains(location, "://"); isPath && len(secret.In(url)) > 0 {
			return nil, fmt.Errorf("%s: takes a path, with no password or key in it", scheme)
		}
		return openLocal(scheme, dir, strings.TrimPrefix(location, "//"))
	}
	return nil, errUnknownForm
}

func openLocal(scheme, dir, location string) (connector.Source, error) {
	if err := checkPath(dir, location); err != nil {
		return nil, err
	}
	switch scheme {
	case "sqlite":
		return sqlite.New(pathIn(dir, location)), nil
	case "paimon":
		return paimon.New(pathIn(dir, location)), nil
	}
	return python.NewIn(dir, pathIn("", location)), nil
}

// orNil keeps a nil pointer from becoming an interface that is not nil.
func orNil[S connector.Source](source S, err error) (connector.Source, error) {
	if err != nil {
		return nil, err
	}
	return source, nil
}

// CutName splits NAME=URL. It is not ok for a bare URL, which may have an = of its own.
func CutName(attachment string) (name, url string, ok bool) {
	name, url, ok = strings.Cut(attachment, "=")
	if !ok || name == "" || strings.ContainsAny(name, ":/@") {
		return "", "", false
	}
	return name, url, true
}

// Attach opens the source at url and gives it to attach, such as an engine's Attach.
// It closes a source that attach refuses.
func Attach(attach func(string, connector.Source) error, name, url string) error {
	source, err := Open("", url)
	if err != nil {
		return fmt.Errorf("source %q: %w", name, err)
	}
	if err := attach(name, source); err != nil {
		return errors.Join(err, source.Close())
	}
	return nil
}

// Settings returns the settings of every kind of source.
func Settings() []connector.Setting {
	return slices.Concat(new(postgres.Source).Settings(), new(mysql.Source).Settings(), new(python.Source).Settings())
}
