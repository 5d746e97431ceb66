package scant

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/internal/duck"
	"github.com/scant-sql/scant/internal/outfile"
	"github.com/scant-sql/scant/internal/sqltext"
)

// An export is the file or folder of a COPY … TO. A nil export does nothing.
type export struct {
	path   string
	target outfile.Target
}

// redirect has a COPY write to a place of ours, from which its output is moved into place.
func (q *query) redirect(frame *sqltext.Frame) error {
	clauses := frame.Copy
	path, err := q.exportPath(clauses)
	if err != nil {
		return err
	}
	frame.Target = "to " + sqltext.QuoteString(path)
	if err := q.escapeFormulas(frame, path); err != nil {
		return err
	}
	if strings.Contains(path, "://") { // It is for one of DuckDB's extensions.
		frame.After += clauses.To(path)
		return nil
	}

	q.export = &export{path: path}
	options, err := q.exportOptions(clauses)
	if err == nil {
		err = q.conn.mayRead(path) // The same folders may be written.
	}
	if err == nil {
		q.export.target, err = outfile.New(path, options)
	}
	if err != nil {
		err, q.export = q.export.failed(err), nil
		return err
	}
	clauses.Drop("use_tmp_file")
	frame.After += clauses.To(q.export.target.Path())
	return nil
}

// exportPath reads a path as DuckDB does.
func (q *query) exportPath(clauses *sqltext.Copy) (string, error) {
	path := clauses.Name
	if path == "" {
		rows, err := q.conn.duck.Texts(q.ctx, "SELECT coalesce(CAST("+clauses.Path+" AS VARCHAR), '')")
		if err != nil {
			return "", withoutExcerpt(err)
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
	rows, err := q.conn.duck.Texts(q.ctx, `SELECT coalesce("system".main.current_setting('home_directory'), '')`)
	if err != nil {
		return "", err
	}
	home := rows[0][0]
	if home == "" {
		home, err = os.UserHomeDir()
	}
	return home + path[1:], err
}

func (q *query) exportOptions(clauses *sqltext.Copy) (options outfile.Options, err error) {
	isOn := func(name string) bool {
		on, failure := q.isOn(clauses, name)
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
func (q *query) isOn(clauses *sqltext.Copy, name string) (bool, error) {
	option, ok := clauses.Option(name)
	switch word := option.Word(); {
	case !ok || word == "false" || word == "off":
		return false, nil
	case word == "" || word == "true" || word == "on":
		return true, nil
	}
	rows, err := q.conn.duck.Texts(q.ctx, "SELECT CAST("+option.Value+" AS BOOLEAN)")
	if err != nil || len(rows) != 1 || rows[0][0] != "true" && rows[0][0] != "false" {
		return false, fmt.Errorf("%s is true or false", strings.ToUpper(name))
	}
	return rows[0][0] == "true", nil
}

func (e *export) failed(cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("export to %s: %w", e.path, cause)
}

func (e *export) start(ctx context.Context, cancel context.CancelCauseFunc) error {
	if e == nil {
		return nil
	}
	return e.failed(e.target.Start(ctx, func(err error) { cancel(e.failed(err)) }))
}

func (e *export) close() error {
	if e == nil {
		return nil
	}
	return e.failed(e.target.Close())
}

// reveal puts the user's path for ours in an error of DuckDB's.
func (e *export) reveal(err error) error {
	if failure, ok := errors.AsType[duck.Error](err); ok && e != nil {
		return duck.Error(e.revealed(string(failure)))
	}
	return err
}

func (e *export) revealed(text string) string {
	return strings.ReplaceAll(text, e.target.Path(), strings.TrimSuffix(e.path, "/"))
}

// finishExport moves the output of a COPY that has run into place. Its result, if it
// has one, lists the files, and is read first, since only its end shows that they are whole.
func (q *query) finishExport() (*Rows, error) {
	rows := &Rows{schema: q.result.Schema(), changed: q.result.Changed()}
	var listing []arrow.RecordBatch
	for batch, err := range (&Rows{next: q.next}).Batches() {
		if err != nil {
			return nil, q.fail(err)
		}
		listing = append(listing, withPaths(batch, q.export.revealed))
	}
	if err := context.Cause(q.ctx); err != nil {
		return nil, q.fail(err)
	}
	if err := q.export.target.Finish(); err != nil {
		return nil, q.fail(q.export.failed(err))
	}
	if rows.schema != nil {
		rows.next, rows.finish = replay(listing)
	}
	return rows, q.close(false)
}
