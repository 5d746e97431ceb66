package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/internal/sqldb"
)

// lockPatience is how long a statement waits for its locks before it hurries the others.
const lockPatience = time.Second

func (s *session) Run(ctx context.Context, statement sqldb.Statement, out *sqldb.Batcher, meter *connector.Meter) error {
	rows := newCopyRows(statement.Columns, out, meter)
	defer rows.flushMeter()
	return s.withConn(ctx, func(conn *pgxpool.Conn) error {
		defer s.track(out)()
		waiting, locked := context.WithCancel(ctx)
		defer locked()
		go s.hurryWhile(waiting)

		meter.Requests.Add(1)
		err := s.inSnapshot(ctx, conn, checkColumns(statement.Tables), checkFiles(statement.Tables, locked),
			step{query("COPY (" + statement.SQL + ") TO STDOUT (FORMAT binary)"), rows.receive})
		return explainStatement(ctx, err, conn.Conn().IsClosed())
	})
}

// hurryWhile breaks a cycle that the server cannot see: a statement's lock is queued
// behind an ALTER TABLE, which waits for another statement, whose rows the engine
// will read only after the first one's.
func (s *session) hurryWhile(waiting context.Context) {
	for {
		select {
		case <-waiting.Done():
			return
		case <-time.After(lockPatience):
			s.hurry()
		}
	}
}
