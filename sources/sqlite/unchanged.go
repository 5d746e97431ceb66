package sqlite

import (
	"context"
	"database/sql/driver"
	"fmt"
	"strings"

	"github.com/scant-sql/scant/sources/internal/sqldb"
)

// holdColumns fails if a table has lost a column since it was looked up. SQLite would take
// that column's quoted name for a text, unless a table's name comes before it. Until the
// returned rows are closed, the connection goes on seeing the schema that was checked.
func holdColumns(ctx context.Context, conn driver.QueryerContext, tables []*sqldb.Table) (driver.Rows, error) {
	checks := []string{"1"}
	for _, table := range tables {
		names := make([]string, len(table.Columns))
		for i, column := range table.Columns {
			names[i] = "t." + sqldb.QuoteName(column.Name)
		}
		checks = append(checks, fmt.Sprintf("CASE WHEN name IS NULL THEN EXISTS (SELECT %s FROM %s AS t) END", strings.Join(names, ", "), sqldb.QuoteName(table.Name.Name)))
	}
	rows, err := conn.QueryContext(ctx, "SELECT "+strings.Join(checks, ", ")+" FROM sqlite_schema", nil)
	if err == nil {
		if err = rows.Next(make([]driver.Value, len(checks))); err == nil {
			return rows, nil
		}
		_ = rows.Close() // It repeats the error.
	}
	if strings.HasPrefix(err.Error(), "no such ") {
		return nil, fmt.Errorf("a table was altered while the query ran (%v); run the query again", err)
	}
	return nil, err
}
