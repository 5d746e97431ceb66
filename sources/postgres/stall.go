package postgres

import (
	"context"
	"fmt"
	"net"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/scant-sql/scant/sources/internal/stall"
)

const stallSetting stall.Setting = "postgres.stall_timeout"

// instanceSQL tells a server from the others behind its address.
const instanceSQL = "extract(epoch FROM pg_catalog.pg_postmaster_start_time())"

// A backend is the server's process for a connection.
type backend struct {
	pid    uint32
	socket *stall.Conn
}

func backendOf(conn *pgconn.PgConn) backend { return backend{conn.PID(), socketOf(conn)} }

// from finds the backend in pg_stat_activity, for another connection. Its number alone
// would not do: a pooler makes those up, and another server has its own.
func (b backend) from(asker *pgconn.PgConn) string {
	return fmt.Sprintf(`FROM pg_catalog.pg_stat_activity WHERE pg_catalog.pg_backend_pid() = %d AND pid = %d
		AND usename = session_user AND datname = pg_catalog.current_database()
		AND extract(epoch FROM pg_catalog.now() - backend_start) - %f BETWEEN -5 AND 5`, asker.PID(), b.pid, b.socket.Age().Seconds())
}

// watch cuts a connection that stalls before stop is called.
func (s *session) watch(conn *pgconn.PgConn) (stop func() error) {
	b := backendOf(conn)
	return b.socket.Watch(s.stallTimeout, func(ctx context.Context) stall.Finding { return s.probe(ctx, b) })
}

func (s *session) probe(ctx context.Context, b backend) stall.Finding {
	timeout := s.pool.Config().ConnConfig.ConnectTimeout
	asker, err := s.pool.connectBeside(ctx, b, timeout)
	if err != nil {
		if isTimeout(err) {
			return stall.Unreachable
		}
		return stall.Working // It may be full, or the password may have expired.
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	defer func() { _ = asker.Close(ctx) }()

	results, err := asker.Exec(ctx, fmt.Sprintf(`SELECT EXISTS (SELECT %s AND wait_event IN ('ClientRead', 'ClientWrite')),
		pg_catalog.pg_backend_pid() = %d AND NOT EXISTS (SELECT FROM pg_catalog.pg_stat_activity WHERE pid = %d), %s`,
		b.from(asker), asker.PID(), b.pid, instanceSQL)).ReadAll()
	if err != nil || len(results) != 1 || len(results[0].Rows) != 1 {
		return stall.Working // A pooler may have no server to spare.
	}
	row := results[0].Rows[0]
	waits, absent, sameServer := string(row[0]) == "t", string(row[1]) == "t", s.instance.Load() == string(row[2])
	if waits || absent && sameServer {
		return stall.NotWorking
	}
	return stall.Working
}

// evict ends the backend of a connection that is lost. The server may not have been
// told, and would go on with the statement, or keep its snapshot and locks.
func (p pool) evict(lost *pgconn.PgConn) {
	b := backendOf(lost)
	p.dialer.CleanUp(func(ctx context.Context) {
		deadline, _ := ctx.Deadline()
		if asker, err := p.connectBeside(ctx, b, time.Until(deadline)); err == nil { // There is no other way to it.
			_ = asker.Exec(ctx, "SELECT pg_catalog.pg_terminate_backend(pid) "+b.from(asker)).Close()
			_ = asker.Close(ctx)
		}
	})
}

// connectBeside connects to the backend's own address, whichever hosts the URL names.
func (p pool) connectBeside(ctx context.Context, b backend, timeout time.Duration) (*pgconn.PgConn, error) {
	config := &p.Config().ConnConfig.Config
	config.ValidateConnect, config.ConnectTimeout = nil, 0
	config.RuntimeParams["application_name"] += " probe"
	if address, ok := b.socket.RemoteAddr().(*net.TCPAddr); ok {
		config.LookupFunc = func(context.Context, string) ([]string, error) { return []string{address.String()}, nil }
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return pgconn.ConnectConfig(ctx, config)
}
