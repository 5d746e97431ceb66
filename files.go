package scant

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/scant-sql/scant/internal/csvfile"
	"github.com/scant-sql/scant/internal/sqltext"
)

// localFiles is what an engine's connections share about the files that they read.
type localFiles struct {
	*csvfile.Store
	// pipes holds the name of the pipe behind each spooled path.
	pipes sync.Map
	views fileViews
}

func newLocalFiles() *localFiles { return &localFiles{Store: csvfile.NewStore()} }

// A fileTable is the files behind one table of a statement.
type fileTable struct {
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

// examineFiles changes the statement, and the views that it names, so that
// DuckDB reads their CSV and JSON files as it would clean ones.
func (q *query) examineFiles() error {
	if q.written != nil {
		return nil
	}
	q.written = new(q.statement)
	rows, ok := q.statement.ReadsAtMost()
	if !ok {
		rows = csvfile.AllRows
	}
	if err := q.refreshViews(rows); err != nil {
		return err
	}
	statement, err := q.withFilesExamined(q.statement, rows)
	if err == nil && statement.Text() != q.statement.Text() {
		q.statement, q.generated = statement, true
	}
	return err
}

func (q *query) withFilesExamined(statement sqltext.Statement, rows int) (sqltext.Statement, error) {
	changed := false
	text, err := statement.ChangeFileReads(func(read sqltext.FileRead) (*sqltext.FileChange, error) {
		change, err := q.examine(read, rows, statement.Mentions("filename"))
		changed = changed || change != nil
		return change, err
	})
	if err != nil || !changed {
		return statement, err
	}
	return q.conn.parse(q.ctx, text)
}

// examine returns nil for what is no CSV or JSON file, needs no change, or is DuckDB's to report.
func (q *query) examine(read sqltext.FileRead, rows int, mentionsFilename bool) (*sqltext.FileChange, error) {
	function := read.Function
	if function == "" {
		function = functionByEnding[endingOf(read.Path)]
	}
	if read.Into == "" && !slices.Contains(csvFunctions, function) && !slices.Contains(jsonFunctions, function) {
		return nil, nil
	}
	if read.Table != nil && !q.isFile(read) {
		return nil, nil
	}
	patterns, options, err := q.fileArguments(read)
	if err != nil {
		q.conn.engine.logger.Debug("the files are left to DuckDB, as their arguments have no values yet", "error", withoutExcerpt(err))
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
	if request.Paths, err = q.findFiles(patterns); request.Paths == nil {
		return nil, err
	}
	names := slices.Clone(request.Paths)
	for i, path := range request.Paths {
		if name, ok := q.conn.files.pipes.Load(path); ok {
			names[i], request.Names[path] = name.(string), name.(string)
		}
	}
	reading, err := q.conn.files.Read(q.ctx, request)
	if err != nil {
		return nil, err
	}
	q.fileTables = append(q.fileTables, fileTable{names, reading})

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
func (q *query) isFile(read sqltext.FileRead) bool {
	if info, _ := q.conn.statFile(read.Path); q.catalog.Owns(read.Table) || info == nil && !strings.ContainsAny(read.Path, "*?[") {
		return false
	}
	rows, err := q.conn.duck.Texts(q.ctx, `FROM "system".information_schema.tables SELECT 1 WHERE lower(table_name) = lower(`+sqltext.QuoteString(read.Table[len(read.Table)-1])+")")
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

// fileArguments has DuckDB compute a read's paths and options. For a COPY, the table's types are an option too.
func (q *query) fileArguments(read sqltext.FileRead) (patterns []string, options csvfile.Options, err error) {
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
	rows, err := q.conn.duck.Texts(q.ctx, "SELECT "+strings.Join(expressions, ", "))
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
func (q *query) findFiles(patterns []string) ([]string, error) {
	var paths []string
	for _, pattern := range patterns {
		if pattern == "" || strings.Contains(pattern, "://") && !strings.HasPrefix(pattern, "file://") {
			return nil, nil
		}
		found := []string{pattern}
		if info, err := q.conn.statFile(pattern); err != nil {
			return nil, err
		} else if info == nil || info.IsDir() || strings.ContainsAny(pattern, "*?[") {
			if info != nil && info.IsDir() {
				pattern = filepath.Join(pattern, "**", "*.csv")
			}
			rows, err := q.conn.duck.Texts(q.ctx, `FROM "system".main.glob(`+sqltext.QuoteString(pattern)+")")
			if err != nil || len(rows) == 0 {
				return nil, withoutExcerpt(err)
			}
			found = slices.Concat(rows...)
		}
		for i, path := range found {
			found[i] = strings.TrimPrefix(path, "file://")
			if info, err := q.conn.statFile(found[i]); info == nil || !info.Mode().IsRegular() {
				return nil, err
			}
		}
		paths = append(paths, found...)
	}
	return paths, nil
}

// statFile comes before every opening in Go of a path that the user named. It
// returns nil for a file that cannot be found, and an error for one that may not be read.
func (c *Conn) statFile(path string) (os.FileInfo, error) {
	if err := c.mayRead(path); err != nil {
		return nil, err
	}
	info, _ := os.Stat(path)
	return info, nil
}
