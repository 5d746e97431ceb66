package localfile

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scant-sql/scant/internal/csvfile"
	"github.com/scant-sql/scant/internal/duck"
	"github.com/scant-sql/scant/internal/sqltext"
)

// Scope is what the engine knows of the statement whose files are examined.
type Scope struct {
	Logger        *slog.Logger
	InTransaction bool
	// Owns reports whether a name is that of a source's table.
	Owns func(name []string) bool
	// ViewSQL returns a view's query in DuckDB's syntax.
	ViewSQL func(sqltext.Statement) (string, error)
}

// An Examination is what was found in the files of one statement.
type Examination struct {
	conn  *Conn
	ctx   context.Context
	scope Scope
	// written is the statement as it was before.
	written sqltext.Statement
	tables  []table
}

// A table is the files behind one table of a statement.
type table struct {
	// names are the files as the user knows them, in the order of the reading's paths.
	names []string
	*csvfile.Reading
}

var (
	csvFunctions  = []string{"read_csv", "read_csv_auto"}
	jsonFunctions = []string{"read_json", "read_json_auto", "read_ndjson", "read_ndjson_auto", "read_json_objects", "read_json_objects_auto", "read_ndjson_objects"}
	// functionByEnding is how DuckDB reads a file that is named as a table.
	functionByEnding = map[string]string{
		".csv": "read_csv_auto", ".tsv": "read_csv_auto", ".json": "read_json_auto", ".jsonl": "read_json_auto", ".ndjson": "read_json_auto",
	}
)

// Examine changes a statement, and the views that it names, so that DuckDB reads
// their CSV and JSON files as it would clean ones.
func (c *Conn) Examine(ctx context.Context, statement sqltext.Statement, scope Scope) (sqltext.Statement, *Examination, error) {
	e := &Examination{conn: c, ctx: ctx, scope: scope, written: statement}
	rows, ok := statement.ReadsAtMost()
	if !ok {
		rows = csvfile.AllRows
	}
	if err := e.refreshViews(rows); err != nil {
		return statement, nil, err
	}
	statement, err := e.withFilesExamined(statement, rows)
	return statement, e, err
}

func (e *Examination) withFilesExamined(statement sqltext.Statement, rows int) (sqltext.Statement, error) {
	changed, mentionsFilename := false, statement.Mentions("filename")
	text, err := statement.ChangeFileReads(func(read sqltext.FileRead) (*sqltext.FileChange, error) {
		change, err := e.examine(read, rows, mentionsFilename)
		changed = changed || change != nil
		return change, err
	})
	if err != nil || !changed {
		return statement, err
	}
	return e.conn.parse(e.ctx, text)
}

// examine returns nil for what is no CSV or JSON file, needs no change, or is DuckDB's to report.
func (e *Examination) examine(read sqltext.FileRead, rows int, mentionsFilename bool) (*sqltext.FileChange, error) {
	function := read.Function
	if function == "" {
		function = functionByEnding[endingOf(read.Path)]
	}
	if read.Into == "" && !slices.Contains(csvFunctions, function) && !slices.Contains(jsonFunctions, function) {
		return nil, nil
	}
	if read.Table != nil && !e.isFile(read) {
		return nil, nil
	}
	patterns, options, err := e.arguments(read)
	if err != nil {
		e.scope.Logger.Debug("the files are left to DuckDB, as their arguments have no values yet", "error", duck.WithoutExcerpt(err))
		return nil, nil
	}
	request := csvfile.Request{Options: options, Rows: rows, JSON: slices.Contains(jsonFunctions, function), Names: map[string]string{}}
	if read.Into != "" {
		switch format := copyFormat(options, patterns); format {
		case "csv", "json":
			request.JSON = format == "json"
		default:
			return nil, nil
		}
	}
	if request.Paths, err = e.findFiles(patterns); request.Paths == nil {
		return nil, err
	}
	names := slices.Clone(request.Paths)
	for i, path := range request.Paths {
		if name, ok := e.conn.store.pipes.Load(path); ok {
			names[i], request.Names[path] = name.(string), name.(string)
		}
	}
	reading, err := e.conn.store.csv.Read(e.ctx, request)
	if err != nil {
		return nil, err
	}
	e.tables = append(e.tables, table{names, reading})

	change := &sqltext.FileChange{Function: function, Add: reading.Add}
	change.Keep = func(name string) bool { return !slices.Contains(reading.Drop, csvfile.Canonical(name)) }
	if slices.Equal(reading.Paths, request.Paths) {
		if len(reading.Add) == 0 && !slices.ContainsFunc(read.Options, func(o sqltext.FileOption) bool { return !change.Keep(o.Name) }) {
			return nil, nil
		}
		return change, nil
	}
	change.Paths = reading.Paths
	switch column := options.Text("filename"); {
	case read.Into != "" || column == "false":
	case column == "true" || column == "1":
		change.Replace = ownNames("filename", reading.Paths, names)
	case column != "":
		change.Replace = ownNames(column, reading.Paths, names)
	case mentionsFilename && !reading.HasFilename:
		return nil, fmt.Errorf("%s: the file is read from a tidied copy, so the column filename needs %s(…, filename = true); if that name means another table's column, set filename = false", names[0], strings.TrimSuffix(function, "_auto"))
	}
	return change, nil
}

// isFile reports whether a name such as orders.csv is no table's, which DuckDB would prefer.
func (e *Examination) isFile(read sqltext.FileRead) bool {
	if info, _ := e.conn.store.stat(read.Path); e.scope.Owns(read.Table) || info == nil && !strings.ContainsAny(read.Path, "*?[") {
		return false
	}
	rows, err := e.conn.duck.Texts(e.ctx, `FROM "system".information_schema.tables SELECT 1 WHERE lower(table_name) = lower(`+sqltext.QuoteString(read.Table[len(read.Table)-1])+")")
	return err == nil && len(rows) == 0
}

// ownNames returns the SQL that puts the files' names in place of their copies'.
func ownNames(column string, paths, names []string) string {
	column = sqltext.QuoteName(column)
	var cases strings.Builder
	for i, path := range paths {
		if path != names[i] {
			fmt.Fprintf(&cases, " WHEN %s THEN %s", sqltext.QuoteString(path), sqltext.QuoteString(names[i]))
		}
	}
	return fmt.Sprintf("CASE %[1]s%[2]s ELSE %[1]s END AS %[1]s", column, &cases)
}

func endingOf(path string) string { return strings.ToLower(filepath.Ext(csvfile.Uncompressed(path))) }

func copyFormat(options csvfile.Options, patterns []string) string {
	if format := options.Text("format"); format != "" || len(patterns) == 0 {
		return strings.ToLower(format)
	}
	switch ending := endingOf(patterns[0]); {
	case ending == ".parquet":
		return "parquet"
	case slices.Contains(jsonFunctions, functionByEnding[ending]):
		return "json"
	}
	return "csv"
}
