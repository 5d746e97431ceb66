// Package config reads scant.toml: sources, settings and saved views.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/scant-sql/scant/internal/home"
)

// FileName is the file's name in the user's config folder.
const FileName = "scant.toml"

// formatVersion is the newest format that can be read. A file without a version has
// version 1. New keys need no new version; a change in what a key means does, and
// the old meaning then stays for the files that have the old number.
const formatVersion = 1

// document is the file as TOML has it.
type document struct {
	Version  *int           `toml:"version"`
	Sources  map[string]any `toml:"sources"`
	Settings map[string]any `toml:"settings"`
	Views    map[string]any `toml:"views"`
	Serve    Serve          `toml:"serve"`
}

// A File is a config file that has been read and checked. The zero value is an empty one.
type File struct {
	// Path is as the user gave it. Dir is absolute, and relative paths start from it.
	Path, Dir string
	// Sources, Settings and Views are in the file's order.
	Sources  []Source
	Settings []Setting
	Views    []View
	Serve    Serve
	// Warnings are for the user to see.
	Warnings []string

	lines map[string]int
}

// A Place is a line of a file.
type Place struct {
	Path string
	Line int
}

// Errorf returns an error that starts with the place.
func (p Place) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", p.Path, p.Line, fmt.Errorf(format, args...))
}

// A View is a saved query.
type View struct {
	Place
	Name, SQL string
}

// userPath returns where the user's own file belongs, or nothing if there is no such folder.
func userPath() string {
	dir, err := os.UserConfigDir()
	if err != nil || !filepath.IsAbs(dir) {
		return ""
	}
	return filepath.Join(dir, "scant", FileName)
}

// LoadUser reads the user's own file. If there is none, the result is empty.
func LoadUser() (*File, error) {
	path := userPath()
	if _, err := os.Lstat(path); err != nil { // A link that leads nowhere is reported.
		return &File{}, nil
	}
	return Load(path)
}

// Load reads the file at path. It contacts no source, and its errors quote no value.
func Load(path string) (*File, error) {
	saved, err := os.ReadFile(path)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("cannot read the config file %s: %w", path, cause.Err)
	}
	f := &File{Path: path}
	if f.Dir, err = filepath.Abs(filepath.Dir(path)); err != nil {
		return nil, err
	}
	doc, err := f.decode(saved)
	if err != nil {
		return nil, err
	}
	f.Serve = doc.Serve
	if err := errors.Join(f.readSources(doc.Sources), f.readSettings(doc.Settings), f.readViews(doc.Views)); err != nil {
		return nil, err
	}
	return f, nil
}

// Place returns where a key is, as in Place("sources", "pg"), or else the nearest table around it.
func (f *File) Place(key ...string) Place {
	for ; len(key) > 0; key = key[:len(key)-1] {
		if line, ok := f.lines[lineKey(key)]; ok {
			return Place{f.Path, line}
		}
	}
	return Place{f.Path, 1}
}

// Resolve returns a path from the file as one that holds in any folder.
func (f *File) Resolve(path string) string {
	path = home.Expand(path)
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(f.Dir, path)
}

// inOrder returns a table's keys in the order of their lines.
func (f *File) inOrder(table map[string]any, path ...string) []string {
	line := func(name string) int { return f.Place(append(slices.Clip(path), name)...).Line }
	return slices.SortedFunc(maps.Keys(table), func(a, b string) int {
		return cmp.Or(cmp.Compare(line(a), line(b)), cmp.Compare(a, b))
	})
}

func (f *File) readViews(table map[string]any) error {
	for _, name := range f.inOrder(table, "views") {
		place := f.Place("views", name)
		text, ok := table[name].(string)
		if !ok {
			return place.Errorf(`view %q: write it under [views] as NAME = "SELECT …", and with no dot in its name`, name)
		}
		sql, err := substitute(text, func(reference) (string, error) {
			return "", errors.New("a view cannot hold ${NAME}, since whoever can query it can read its SQL: " +
				"have the Python source read the variable, or write $${ for the characters ${")
		})
		if err != nil {
			return place.Errorf("view %q: %w", name, err)
		}
		f.Views = append(f.Views, View{place, name, sql})
	}
	return nil
}
