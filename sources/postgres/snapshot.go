package postgres

import (
	"context"
	"errors"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgxpool"
)

// A query's first statement exports its snapshot, and its connection becomes the
// anchor, whose transaction stays open until the query ends. Later statements run on
// the anchor if it is free, and otherwise import the snapshot on another connection.
//
// Every statement ends by rolling back. That drops its locks, so an ALTER TABLE never
// waits for a connection that is idle. The anchor rolls back only to a savepoint,
// which also keeps the snapshot when a statement on it is cancelled.
const (
	// A scan that joined another in mid-table would give a local seeded sample other rows.
	beginSQL  = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL synchronize_seqscans = off; "
	exportSQL = beginSQL + "SET LOCAL idle_in_transaction_session_timeout = 0; " +
		"SELECT pg_catalog.pg_export_snapshot(), " + instanceSQL + "; SAVEPOINT scan"
	rewindSQL   = "ROLLBACK TO SAVEPOINT scan"
	rollbackSQL = "ROLLBACK"
)

var errSnapshotLost = errors.New("lost the connection to PostgreSQL that held the query's snapshot; run the query again")

// inSnapshot runs steps under the session's snapshot, in one round trip.
func (s *session) inSnapshot(ctx context.Context, conn *pgxpool.Conn, steps ...step) error {
	var begin []step
	end := rewindSQL
	s.exporting.Lock()
	exported := sync.OnceFunc(s.exporting.Unlock)
	defer exported()
	switch {
	case s.snapshot == "":
		begin = []step{s.export(conn, exported)}
	case conn == s.anchor.Load():
		exported()
	default:
		id := strings.ReplaceAll(s.snapshot, "'", "''")
		begin, end = []step{{request: query(beginSQL + "SET TRANSACTION SNAPSHOT '" + id + "'")}}, rollbackSQL
		exported()
	}
	err := exchange(ctx, conn.Conn().PgConn(), append(append(begin, steps...), step{request: query(end)})...)
	if server, ok := errors.AsType[*pgconn.PgError](err); ok && server.Routine == "ImportSnapshot" {
		if s.snapshotIsGiven {
			return errSnapshotGone
		}
		return errSnapshotLost
	}
	return err
}

// export is a step of its own, so that the server sends the snapshot's name before
// it starts on the rows.
func (s *session) export(conn *pgxpool.Conn, done func()) step {
	var id string
	return step{query(exportSQL), func(message pgproto3.BackendMessage) error {
		switch message := message.(type) {
		case *pgproto3.DataRow:
			id = string(message.Values[0])
			s.instance.Store(string(message.Values[1]))
		case *pgproto3.ReadyForQuery:
			s.snapshot = id
			s.anchor.Store(conn)
			done()
		}
		return nil
	}}
}

// Transaction states, as ReadyForQuery reports them.
const (
	stateIdle          = 'I'
	stateInTransaction = 'T'
)

// settle runs sql unless the connection is in the wanted state already, and reports
// whether it is so now.
func settle(conn *pgconn.PgConn, wanted byte, sql string) bool {
	if !conn.IsClosed() && conn.TxStatus() != wanted {
		ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
		defer cancel()
		_ = conn.Exec(ctx, sql).Close() // The state tells.
	}
	return !conn.IsClosed() && conn.TxStatus() == wanted
}
