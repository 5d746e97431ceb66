package export

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/scant-sql/scant/internal/duck"
	"github.com/scant-sql/scant/internal/outfile"
	"github.com/scant-sql/scant/internal/sqltext"
)

// A Redirector reads the clauses of one COPY … TO.
type Redirector struct {
	Conn *duck.Conn
	// Check refuses a path that may not be written.
	Check func(path string) error
	// Shape binds a query without running it.
	Shape func(sql string) (duck.Shape, error)
}

// Redirect has a COPY write to a place of ours, from which its output is moved into
// place. It finishes the frame, and returns no export for a URL.
func (r Redirector) Redirect(ctx context.Context, frame *sqltext.Frame) (*Export, error) {
	clauses := frame.Copy
	path, err := r.path(ctx, clauses)
	if err != nil {
		return nil, err
	}
	frame.Target = "to " + sqltext.QuoteString(path)
	separateByTabs(clauses, path)
	if err := r.escapeFormulas(ctx, frame, path); err != nil {
		return nil, err
	}
	if strings.Contains(path, "://") { // It is for one of DuckDB's extensions.
		frame.After += clauses.To(path)
		return nil, nil
	}
	e := &Export{path: path}
	options, err := r.options(ctx, clauses)
	if err == nil {
		err = r.Check(path)
	}
	if err == nil {
		e.target, err = outfile.New(path, options)
	}
	if err != nil {
		return nil, e.failed(err)
	}
	clauses.Drop("use_tmp_file")
	frame.After += clauses.To(e.target.Path())
	return e, nil
}

// path reads a path as DuckDB does.
func (r Redirector) path(ctx context.Context, clauses *sqltext.Copy) (string, error) {
	path := clauses.Name
	if path == "" {
		rows, err := r.Conn.Texts(ctx, "SELECT coalesce(CAST("+clauses.Path+" AS VARCHAR), '')")
		if err != nil {
			return "", duck.WithoutExcerpt(err)
		} else if len(rows) != 1 {
			return "", errors.New("COPY … TO takes one path")
		}
		path = rows[0][0]
	}
	for _, scheme := range []string{"file://localhost/", "file:///", "file:/"} {
		if rest, ok := strings.CutPrefix(path, scheme); ok && !strings.HasPrefix(rest, "/") {
			return "/" + rest, nil
		}
	}
	if path != "~" && !strings.HasPrefix(path, "~/") {
		return path, nil
	}
	rows, err := r.Conn.Texts(ctx, `SELECT coalesce("system".main.current_setting('home_directory'), '')`)
	if err != nil {
		return "", err
	}
	home := rows[0][0]
	if home == "" {
		home, err = os.UserHomeDir()
	}
	return home + path[1:], err
}

func (r Redirector) options(ctx context.Context, clauses *sqltext.Copy) (options outfile.Options, err error) {
	isOn := func(name string) bool {
		on, failure := r.isOn(ctx, clauses, name)
		err = errors.Join(err, failure)
		return on
	}
	options.Folder = isOn("per_thread_output") || slices.ContainsFunc(clauses.Options, func(o sqltext.CopyOption) bool {
		return slices.Contains([]string{"partition_by", "file_size_bytes", "row_groups_per_file"}, o.Name)
	}) || strings.Contains(strings.ToLower(clauses.Bare), "partition by")
	switch {
	case isOn("append") && !options.Folder:
		return options, errors.New("APPEND adds files to a folder, as with PARTITION_BY, and cannot add rows to one file")
	case isOn("append") || isOn("overwrite_or_ignore"):
		options.Existing = outfile.Merge
	case isOn("overwrite"):
		options.Existing = outfile.Replace
	}
	return options, err
}

// isOn reads an option that is true or false.
func (r Redirector) isOn(ctx context.Context, clauses *sqltext.Copy, name string) (bool, error) {
	option, ok := clauses.Option(name)
	switch word := option.Word(); {
	case !ok || word == "false" || word == "off":
		return false, nil
	case word == "" || word == "true" || word == "on":
		return true, nil
	}
	rows, err := r.Conn.Texts(ctx, "SELECT CAST("+option.Value+" AS BOOLEAN)")
	if err != nil || len(rows) != 1 || rows[0][0] != "true" && rows[0][0] != "false" {
		return false, fmt.Errorf("%s is true or false", strings.ToUpper(name))
	}
	return rows[0][0] == "true", nil
}
