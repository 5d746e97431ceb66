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
	if q.statement.ListsTables() {
		if _, err := q.exposeListed(func(connector.TableName) bool { return true }); err != nil {
			q.conn.engine.logger.Warn("some tables are not listed", "error", err)
		}
	}

	sql, err = q.statement.Rewrite(func(name []string) (sqltext.Function, bool) {
		var function sqltext.Function
		switch {
		case len(name) == 1 && strings.EqualFold(name[0], catalog.SampleFunction):
			function.FirstArgument = "table"
			function.Before, function.After = duck.ScanCall(catalog.SampleFunction)
		case q.catalog.Owns(name):
			function.FirstArgument = "path"
			function.Before, function.After = duck.ScanCall(catalog.Target(name))
		default:
			return function, false
		}
		namesSource = true
		return function, true
	})
	return sql, namesSource, err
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
	exposed, err = q.exposeListed(func(table connector.TableName) bool { return strings.EqualFold(table.Name, missing) })
	if !exposed && q.conn.inTransaction {
		err = errors.Join(err, errors.New("a transaction sees only the source tables that were used before it first read that source: use the table once before BEGIN"))
	}
	return exposed, err
}

// exposeListed makes views for the wanted tables of every source that answers.
func (q *query) exposeListed(wanted func(connector.TableName) bool) (exposed bool, err error) {
	var errs []error
	for _, source := range q.catalog.Sources() {
		listing, err := q.catalog.List(source)
		errs = append(errs, err)
		taken := map[duck.View]bool{}
		for _, table := range listing.Tables {
			path := []string{source.Name, table.Schema, table.Name}
			if table.Schema == listing.DefaultSchema {
				path = []string{source.Name, table.Name}
			}
			view := duck.ViewOf(path)
			if !wanted(table) || taken[view.Folded()] {
				continue
			}
			taken[view.Folded()] = true
			changed, err := q.conn.engine.db.Expose(q.ctx, view, catalog.Target(path))
			exposed, errs = exposed || changed, append(errs, err)
		}
	}
	return exposed, errors.Join(errs...)
}
