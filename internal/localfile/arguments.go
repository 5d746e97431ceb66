package localfile

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scant-sql/scant/internal/csvfile"
	"github.com/scant-sql/scant/internal/duck"
	"github.com/scant-sql/scant/internal/sqltext"
)

// arguments has DuckDB compute a read's paths and options. For a COPY, the table's types are an option too.
func (e *Examination) arguments(read sqltext.FileRead) (patterns []string, options csvfile.Options, err error) {
	patterns, options = []string{read.Path}, csvfile.Options{}
	arguments := slices.Clone(read.Options)
	if read.PathsSQL != "" {
		arguments = append(arguments, sqltext.FileOption{SQL: read.PathsSQL})
	}
	if read.Into != "" {
		arguments = append(arguments, sqltext.FileOption{Name: "types", SQL: `SELECT "system".main.list(column_type) FROM (DESCRIBE ` + read.Into + ")"})
	}
	if len(arguments) == 0 {
		return patterns, options, nil
	}
	expressions := make([]string, len(arguments))
	for i, argument := range arguments {
		expressions[i] = fmt.Sprintf(`coalesce(CAST("system".main.to_json((%s`+"\n"+`)) AS VARCHAR), 'null')`, argument.SQL)
	}
	rows, err := e.conn.duck.Texts(e.ctx, "SELECT "+strings.Join(expressions, ", "))
	if err != nil || len(rows) != 1 {
		return nil, nil, fmt.Errorf("the arguments are not constants: %w", err)
	}
	for i, argument := range arguments {
		value := json.RawMessage(rows[0][i])
		if argument.Name != "" {
			options[csvfile.Canonical(argument.Name)] = value
		} else if json.Unmarshal(value, &patterns[0]) != nil {
			err = json.Unmarshal(value, &patterns)
		}
	}
	return patterns, options, err
}

// findFiles returns the files that some paths or patterns name, or nil unless all are regular local files.
func (e *Examination) findFiles(patterns []string) ([]string, error) {
	var paths []string
	for _, pattern := range patterns {
		if pattern == "" || strings.Contains(pattern, "://") && !strings.HasPrefix(pattern, "file://") {
			return nil, nil
		}
		found := []string{pattern}
		if info, err := e.conn.store.stat(pattern); err != nil {
			return nil, err
		} else if info == nil || info.IsDir() || strings.ContainsAny(pattern, "*?[") {
			if info != nil && info.IsDir() {
				pattern = filepath.Join(pattern, "**", "*.csv")
			}
			rows, err := e.conn.duck.Texts(e.ctx, `FROM "system".main.glob(`+sqltext.QuoteString(pattern)+")")
			if err != nil || len(rows) == 0 {
				return nil, duck.WithoutExcerpt(err)
			}
			found = slices.Concat(rows...)
		}
		for i, path := range found {
			found[i] = strings.TrimPrefix(path, "file://")
			if info, err := e.conn.store.stat(found[i]); info == nil || !info.Mode().IsRegular() {
				return nil, err
			}
		}
		paths = append(paths, found...)
	}
	return paths, nil
}
