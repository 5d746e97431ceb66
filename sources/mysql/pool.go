package mysql

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/go-sql-driver/mysql"

	"github.com/scant-sql/scant/sources/internal/stall"
)

const (
	idleTimeout   = 2 * time.Minute
	retryInterval = 100 * time.Millisecond
	// stopTimeout bounds the wait for a server that does not answer a KILL.
	stopTimeout = 2 * time.Second
)

// pool keeps connections between statements. It has no bound but the server's own.
type pool struct {
	given   options
	dialer  *stall.Dialer
	running running

	mu sync.Mutex
	// config is nil until the first connection.
	config *mysql.Config
	idle   []*connection
	// lent counts the connections that are in use or being made.
	lent   int
	closed bool
}

// with lends a connection to use, and words its error. When it returns, no statement is running.
func (s *session) with(ctx context.Context, use func(*connection) error) error {
	conn, err := s.pool.acquire(ctx, s.stallTimeout)
	if err != nil {
		return err
	}
	defer s.pool.release(conn)
	return conn.explain(ctx, use(conn))
}

// acquire takes an idle connection or makes one. If the server is full, it waits until this
// source's other statements have ended, and then for at most the connect time-out.
func (p *pool) acquire(ctx context.Context, stallTimeout time.Duration) (*connection, error) {
	config, err := p.configure()
	if err != nil {
		return nil, err
	}
	for start := time.Now(); ; {
		conn, err := p.acquireNow(ctx, stallTimeout)
		switch {
		case err == nil:
			return conn, nil
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case isFull(err) && p.running.hurryAll():
			start = time.Now()
		case !isFull(err) || p.isEmpty() || time.Since(start) > config.Timeout:
			return nil, explainConnect(err, config)
		}
		select {
		case <-time.After(retryInterval):
		case <-ctx.Done():
		}
	}
}

func (p *pool) configure() (*mysql.Config, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.config != nil {
		return p.config, nil
	}
	all, err := p.given.withDefaults()
	if err != nil {
		return nil, err
	}
	config, err := all.config()
	if err == nil {
		p.config = config
	}
	return config, err
}

// acquireNow pings an idle connection that may have died. A statement that
// failed is never sent again: someone may have killed it on purpose.
func (p *pool) acquireNow(ctx context.Context, stallTimeout time.Duration) (*connection, error) {
	config, err := p.configure()
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	p.countLent(1)
	if conn := p.takeIdle(); conn != nil {
		pingCtx, cancel := context.WithTimeout(ctx, stall.PingTimeout(stallTimeout, config.Timeout))
		defer cancel()
		// An answer that comes just as the time runs out leaves it closed.
		if (!conn.socket.NeedsPing() || conn.driver.Ping(pingCtx) == nil) && conn.driver.IsValid() {
			conn.stallTimeout = stallTimeout
			return conn, nil
		}
		conn.close()
		conn.evict()
		p.closeIdle() // Those are older still.
	}
	conn, err := connect(ctx, p.dialer, config)
	if err != nil {
		p.countLent(-1)
		return nil, err
	}
	conn.stallTimeout = stallTimeout
	return conn, nil
}

func (p *pool) countLent(change int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lent += change
}

func (p *pool) takeIdle() *connection {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return nil
	}
	conn := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	conn.expiry.Stop()
	return conn
}

func (p *pool) isEmpty() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.lent+len(p.idle) == 0
}

func (p *pool) release(conn *connection) {
	if conn.abandoned || conn.isLost() {
		conn.close()
		if !conn.abandoned || !p.kill(conn) {
			conn.evict()
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lent--
	if p.closed || !conn.driver.IsValid() {
		conn.close()
		return
	}
	p.idle = append(p.idle, conn)
	conn.expiry = time.AfterFunc(idleTimeout, func() { p.expire(conn) })
}

// kill stops an abandoned statement, and reports whether it could. The server notices a
// closed connection only when it next sends rows.
func (p *pool) kill(victim *connection) bool {
	ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	conn, err := p.acquireNow(ctx, 0)
	if err != nil {
		return false
	}
	defer p.release(conn)
	return conn.kill(ctx, victim) == nil
}

func (p *pool) expire(conn *connection) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if i := slices.Index(p.idle, conn); i >= 0 {
		p.idle = slices.Delete(p.idle, i, i+1)
		conn.close()
	}
}

func (p *pool) closeIdle() {
	for conn := p.takeIdle(); conn != nil; conn = p.takeIdle() {
		conn.close()
	}
}

func (p *pool) close() {
	p.mu.Lock()
	p.closed = true
	p.mu.Unlock()
	p.dialer.Close(p.closeIdle)
}
