package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/paimon"
	"github.com/scant-sql/scant/sources/python"
	"github.com/scant-sql/scant/sources/sqldb/mysql"
	"github.com/scant-sql/scant/sources/sqldb/postgres"
	"github.com/scant-sql/scant/sources/sqldb/sqlite"
)

const urlForms = "postgres://USER@HOST/DATABASE, mysql://USER@HOST/DATABASE, sqlite:FILE, paimon:DIR or python:FILE.py"

// attach handles one --attach. Its errors never repeat the URL, which may hold a password.
func attach(to func(string, connector.Source) error, attachment string) error {
	name, url, ok := strings.Cut(attachment, "=")
	if !ok || name == "" || strings.ContainsAny(name, ":/@") {
		return errors.New("--attach takes NAME=URL, as in --attach pg=postgres://me@localhost/shop")
	}
	source, err := newSource(url)
	if err != nil {
		return fmt.Errorf("source %q: %w", name, err)
	}
	return to(name, source)
}

func newSource(url string) (connector.Source, error) {
	scheme, location, _ := strings.Cut(url, ":")
	if location == "" {
		return nil, errors.New("its URL must be one of " + urlForms)
	}
	switch scheme {
	case "postgres", "postgresql":
		return postgres.New(url)
	case "mysql", "mariadb":
		return mysql.New(url)
	case "sqlite":
		return sqlite.New(localPath(location)), nil
	case "paimon":
		return paimon.New(localPath(location)), nil
	case "python":
		return python.New(localPath(location)), nil
	}
	return nil, errors.New("its URL must be one of " + urlForms)
}

// localPath allows scheme://PATH, and expands the ~ that a shell leaves alone within a word.
func localPath(location string) string {
	location = strings.TrimPrefix(location, "//")
	if rest, ok := strings.CutPrefix(location, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	return location
}
