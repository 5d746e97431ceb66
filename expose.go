package scant

import (
	"errors"
	"fmt"
	"strings"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/catalog"
	"github.com/scant-sql/scant/internal/duck"
	"github.com/scant-sql/scant/internal/sqltext"
)

// expose makes the source tables that the statement names known to DuckDB. It
// returns the statement in DuckDB's syntax, and whether it named any.
func (q *query) expose() (sql string, namesSource bool, err error) {
	if name := q.statement.Changed(); q.catalog.Owns(name) {
		return "", false, fmt.Errorf("source %q: this statement cannot change a source; leave %q out of the name to use a local table", name[0], name[0]+".")
	}
	seen := map[duck.View]string{}
	for _, name := range q.statement.Tables() {
		if !q.catalog.Owns(name) {
			continue
		}
		namesSource = true
		if err := q.exposeNamed(name, seen); err != nil {
			return "", false, err
		}
	}
	switch {
	case q.statement.ListsTables():
		if _, err := q.exposeListed(isShortest); err != nil {
			q.conn.engine.logger.Warn("some tables are not listed", "error", err)
		}
	case q.statement.BeginsTransaction():
		// A transaction cannot see views that are made later. A source that is down is
		// reported by the statement that names it.
		_, _ = q.exposeListed(func([]string, connector.Catalog) bool { return true })
	}
	sql, callsSource, err := q.rewrite()
	return sql, namesSource || callsSource, err
}

// rewrite returns the statement in DuckDB's syntax, and whether it has a call that reads a source.
func (q *query) rewrite() (sql string, callsSource bool, err error) {
	sql, err = q.statement.Rewrite(func(name []string, past bool) (sqltext.Function, bool) {
		var function sqltext.Function
		switch {
		case past && q.catalog.Owns(name):
			function.Before, function.After = duck.ScanCall(catalog.PastTarget(name))
		case !past && len(name) == 1 && strings.EqualFold(name[0], catalog.SampleFunction):
			function.FirstArgument = "table"
			function.Before, function.After = duck.ScanCall(catalog.SampleFunction)
		case q.catalog.Owns(name):
			function.FirstArgument = sqltext.PathOption
			function.Before, function.After = duck.ScanCall(catalog.Target(name))
		default:
			return function, false
		}
		callsSource, q.generated = true, true
		return function, true
	})
	return sql, callsSource, err
}

// exposeNamed makes the view for a name. seen holds the table behind each view of the statement.
func (q *query) exposeNamed(name []string, seen map[duck.View]string) error {
	table, err := q.catalog.Table(name, nil)
	if err != nil {
		return err
	}
	view := duck.ViewOf(name).Folded()
	if other, ok := seen[view]; ok && other != table.String() {
		return fmt.Errorf("source %q: one statement cannot name both %s and %s, which DuckDB takes for one name; write one of them as a call, as in %s()",
			table.Source, other, table, strings.Join(name, "."))
	}
	seen[view] = table.String()
	path := table.Path(len(name) == 3)
	_, err = q.conn.engine.db.Expose(q.ctx, duck.ViewOf(path), catalog.Target(path))
	return err
}

// exposeMissing looks in the sources for a table that DuckDB could not find. Its
// name did not show where it lives, as after USE or in query_table('…').
func (q *query) exposeMissing(cause error) (exposed bool, err error) {
	failure, _ := errors.AsType[duck.Error](cause)
	missing, ok := failure.MissingTable()
	if !ok {
		return false, nil
	}
	exposed, err = q.exposeListed(func(name []string, _ connector.Catalog) bool { return strings.EqualFold(name[len(name)-1], missing) })
	var attached []string
	for _, source := range q.catalog.Sources() {
		attached = append(attached, source.Name)
	}
	if len(attached) > 0 {
		err = errors.Join(fmt.Errorf("a source's table is source.table, and the attached sources are: %s", strings.Join(attached, ", ")), err)
	}
	return exposed, err
}

// exposeListed makes a view for each wanted name of a table, in every source that answers.
func (q *query) exposeListed(wanted func(name []string, listing connector.Catalog) bool) (exposed bool, err error) {
	var errs []error
	taken := map[duck.View]bool{}
	for _, source := range q.catalog.Sources() {
		listing, err := q.catalog.List(source)
		errs = append(errs, err)
		for _, name := range tableNames(source.Name, listing) {
			view := duck.ViewOf(name)
			if !wanted(name, listing) || taken[view.Folded()] {
				continue
			}
			taken[view.Folded()] = true
			changed, err := q.conn.engine.db.Expose(q.ctx, view, catalog.Target(name))
			exposed, errs = exposed || changed, append(errs, err)
		}
	}
	return exposed, errors.Join(errs...)
}

// tableNames returns every way to name a source's tables, the short ones first.
func tableNames(source string, listing connector.Catalog) [][]string {
	var short, full [][]string
	for _, table := range listing.Tables {
		if table.Schema == listing.DefaultSchema {
			short = append(short, []string{source, table.Name})
		}
		full = append(full, []string{source, table.Schema, table.Name})
	}
	return append(short, full...)
}

func isShortest(name []string, listing connector.Catalog) bool {
	return len(name) == 2 || name[1] != listing.DefaultSchema
}
