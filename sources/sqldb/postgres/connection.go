package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	retryInterval = 100 * time.Millisecond
	// stopTimeout bounds the wait for a server that does not answer a cancellation.
	stopTimeout = 2 * time.Second
)

// withConn lends a connection to use. When it returns, no statement is running.
func (s *session) withConn(ctx context.Context, use func(*pgx.Conn) error) error {
	conn, err := s.acquire(ctx)
	if err != nil {
		return err
	}
	defer conn.Release()
	err = use(conn.Conn())
	if conn.Conn().IsClosed() {
		awaitStop(conn.Conn().PgConn())
	}
	return err
}

// acquire takes an idle connection or makes one. If the server is full, it gives
// this source's other scans until the connect time-out to hand one back.
func (s *session) acquire(ctx context.Context) (*pgxpool.Conn, error) {
	start := time.Now()
	for {
		conn, err := s.pool.Acquire(ctx)
		if err == nil {
			return conn, nil
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		config := &s.pool.Config().ConnConfig.Config
		if sqlState(err) != tooManyConnections || s.pool.Stat().TotalConns() == 0 || time.Since(start) > config.ConnectTimeout {
			return nil, explainConnect(err, config)
		}
		select {
		case <-time.After(retryInterval):
		case <-ctx.Done():
		}
	}
}

// awaitStop waits until the server has let go of a connection that pgx abandoned
// in mid-statement. pgx cancels the statement once, but the server ignores a
// cancellation that overtakes its statement, so this repeats it.
func awaitStop(conn *pgconn.PgConn) {
	ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	for ctx.Err() == nil {
		select {
		case <-conn.CleanupDone():
			return
		case <-time.After(retryInterval):
			_ = conn.CancelRequest(ctx) // The server may be gone, which is as good.
		}
	}
	_ = conn.Conn().Close()
}

// lookUp runs catalog queries. They are a query's first use of the server, so they
// find the connections that died while idle, and then try once more on a new one.
func (s *session) lookUp(ctx context.Context, queries func(*pgx.Conn) error) error {
	var lost bool
	try := func(conn *pgx.Conn) error {
		err := queries(conn)
		lost = conn.IsClosed()
		return explainStatement(ctx, err, lost)
	}
	err := s.withConn(ctx, try)
	if err != nil && lost && ctx.Err() == nil {
		s.pool.Reset()
		err = s.withConn(ctx, try)
	}
	return err
}
