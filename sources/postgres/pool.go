package postgres

import (
	"context"
	"crypto/tls"
	"net"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/scant-sql/scant/sources/internal/stall"
)

// pool keeps connections between statements.
type pool struct {
	*pgxpool.Pool
	dialer *stall.Dialer
}

func newPool(config *pgxpool.Config) (pool, error) {
	p := pool{dialer: stall.NewDialer()}
	config.ConnConfig.DialFunc = p.dial
	// pgx would wait for each stalled connection in turn.
	config.ShouldPing = func(context.Context, pgxpool.ShouldPingParams) bool { return false }
	var err error
	p.Pool, err = pgxpool.NewWithConfig(context.Background(), config)
	return p, err
}

func (p pool) dial(ctx context.Context, network, address string) (net.Conn, error) {
	socket, err := p.dialer.Dial(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return socket, nil
}

// acquire drops all the idle connections if one has died, as the others are older still.
func (p pool) acquire(ctx context.Context, stallTimeout time.Duration) (*pgxpool.Conn, error) {
	conn, err := p.Acquire(ctx)
	if err != nil {
		return nil, err
	}
	pg := conn.Conn().PgConn()
	if !socketOf(pg).NeedsPing() {
		return conn, nil
	}
	pingCtx, cancel := context.WithTimeout(ctx, stall.PingTimeout(stallTimeout, p.Config().ConnConfig.ConnectTimeout))
	defer cancel()
	if pg.Ping(pingCtx) == nil {
		return conn, nil
	}
	p.evict(pg)
	_ = pg.Close(pingCtx) // Whatever the failure, the pool must not keep it.
	conn.Release()
	if ctx.Err() == nil {
		p.Reset()
	}
	return p.Acquire(ctx)
}

func (p pool) close() { p.dialer.Close(p.Close) }

func socketOf(conn *pgconn.PgConn) *stall.Conn {
	if secure, ok := conn.Conn().(*tls.Conn); ok {
		return secure.NetConn().(*stall.Conn)
	}
	return conn.Conn().(*stall.Conn)
}
