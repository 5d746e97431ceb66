package rig

import (
	"database/sql"
	"fmt"
	"strings"
	"time"

	_ "github.com/duckdb/duckdb-go/v2" // The driver.
)

// DuckDB is the build that Scant links, in this process and without Scant.
type DuckDB struct {
	bench *Bench
	conn  *sql.Conn
}

// DuckDB opens a database in memory, with its default settings.
func (b *Bench) DuckDB() (*DuckDB, error) {
	db, err := sql.Open("duckdb", "?autoinstall_known_extensions=false")
	if err != nil {
		return nil, err
	}
	b.Cleanup(func() { _ = db.Close() })
	conn, err := db.Conn(b.Ctx)
	if err != nil {
		return nil, err
	}
	b.Cleanup(func() { _ = conn.Close() })
	return &DuckDB{b, conn}, nil
}

// Exec runs a statement, and drops its rows.
func (d *DuckDB) Exec(statement string) error {
	_, err := d.conn.ExecContext(d.bench.Ctx, statement)
	return err
}

// Rows is a [race.Asker]. It takes any time for a date.
func (d *DuckDB) Rows(query string) ([]string, error) {
	result, err := d.conn.QueryContext(d.bench.Ctx, query)
	if err != nil {
		return nil, err
	}
	defer func() { _ = result.Close() }()
	names, err := result.Columns()
	if err != nil {
		return nil, err
	}
	values := make([]any, len(names))
	for i := range values {
		values[i] = new(text)
	}
	var rows []string
	for result.Next() {
		if err := result.Scan(values...); err != nil {
			return nil, err
		}
		texts := make([]string, len(values))
		for i, value := range values {
			texts[i] = string(*value.(*text))
		}
		rows = append(rows, strings.Join(texts, "|"))
	}
	return rows, result.Err()
}

// text is a value as Arrow writes it.
type text string

func (t *text) Scan(value any) error {
	switch value := value.(type) {
	case nil:
		*t = null
	case time.Time:
		*t = text(value.Format(time.DateOnly))
	default:
		*t = text(fmt.Sprint(value))
	}
	return nil
}
