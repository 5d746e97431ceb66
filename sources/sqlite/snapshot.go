package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"runtime"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/internal/sqldb"
)

// snapshot has connections that all see one state of the file, so that a table read in
// ranges neither loses nor doubles a row. SQLite cannot hand a state from one connection
// to another. But those that start to read while the file is unchanged see the same,
// and go on seeing it until their transactions end.
type snapshot struct {
	session *session
	idle    chan *sql.Conn
}

// rangeReaders is how many ranges are read at once.
func rangeReaders() int { return min(max(2, runtime.GOMAXPROCS(0)), 8) }

// share returns a snapshot, or nil if a writer gets in the way. The table is then
// read by one statement, which also meets and explains any other fault.
func (s *session) share(ctx context.Context) (sqldb.Database, func(), error) {
	shared := &snapshot{s, make(chan *sql.Conn, rangeReaders())}
	if shared.open(ctx) != nil {
		shared.close()
		return nil, nil, ctx.Err()
	}
	return shared, shared.close, nil
}

func (s *snapshot) open(ctx context.Context) error {
	// A connection's data version changes whenever another one commits.
	watcher, err := s.session.db.Conn(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = watcher.Close() }()
	var before, after int64
	if err := watcher.QueryRowContext(ctx, "PRAGMA data_version").Scan(&before); err != nil {
		return err
	}
	for range cap(s.idle) {
		conn, err := s.session.db.Conn(ctx)
		if err != nil {
			return err
		}
		s.idle <- conn
		if _, err := conn.ExecContext(ctx, "BEGIN; SELECT count(*) FROM sqlite_schema"); err != nil {
			return err
		}
	}
	if err := watcher.QueryRowContext(ctx, "PRAGMA data_version").Scan(&after); err != nil || after == before {
		return err
	}
	return errors.New("the file has changed")
}

func (s *snapshot) Run(ctx context.Context, statement sqldb.Statement, out *sqldb.Batcher, meter *connector.Meter) error {
	select {
	case conn := <-s.idle: // There is one for each reader.
		defer func() { s.idle <- conn }()
		return s.session.runOn(ctx, conn, statement, out, meter)
	case <-ctx.Done():
		return ctx.Err()
	}
}

// close ignores errors, as a transaction that only read has nothing to lose.
func (s *snapshot) close() {
	close(s.idle)
	for conn := range s.idle {
		_, _ = conn.ExecContext(context.Background(), "ROLLBACK")
		_ = conn.Close()
	}
}
