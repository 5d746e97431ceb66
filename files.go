package scant

import (
	"github.com/scant-sql/scant/internal/localfile"
	"github.com/scant-sql/scant/internal/sqltext"
)

// examineFiles has DuckDB read the statement's CSV and JSON files as it would clean ones.
func (q *query) examineFiles() error {
	if q.files != nil {
		return nil
	}
	statement, files, err := q.conn.files.Examine(q.ctx, q.statement, localfile.Scope{
		Logger: q.conn.engine.logger, InTransaction: q.conn.inTransaction, Owns: q.catalog.Owns,
		ViewSQL: func(view sqltext.Statement) (string, error) {
			return (&query{conn: q.conn, ctx: q.ctx, statement: view, catalog: q.catalog}).viewSQL()
		},
	})
	if q.files = files; err == nil && statement.Text() != q.statement.Text() {
		q.statement, q.generated = statement, true
	}
	return err
}
