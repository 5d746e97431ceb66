package sqlite_test

import (
	"database/sql"
	"path/filepath"
	"testing"

	"github.com/scant-sql/scant/internal/scantest"
	"github.com/scant-sql/scant/sources/internal/sqltest"
	"github.com/scant-sql/scant/sources/sqlite"
)

func TestALostColumnsNameIsNotReadAsText(t *testing.T) {
	path := filepath.Join(t.TempDir(), "test.db")
	writer, err := sql.Open("sqlite3", path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = writer.Close() }()
	write := func(statement string) {
		if _, err := writer.Exec(statement); err != nil {
			t.Fatal(err)
		}
	}
	write(`CREATE TABLE t (name TEXT); INSERT INTO t VALUES ('a'); CREATE VIEW legacy AS SELECT "a text" AS s FROM t`)
	session := scantest.Begin(t, sqlite.New(path))
	table := sqltest.Table(t, session, "t")
	sqltest.WantRows(t, sqltest.Table(t, session, "legacy").Rows(), "a text")
	write("ALTER TABLE t ADD COLUMN added")
	sqltest.WantRows(t, table.Rows(), "a")
	write("ALTER TABLE t RENAME COLUMN name TO other")
	sqltest.WantError(t, table.Err(), "altered", "t.name")
}
