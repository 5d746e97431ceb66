package mysql

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/go-sql-driver/mysql"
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
func (p *pool) with(ctx context.Context, use func(*connection) error) error {
	conn, err := p.acquire(ctx)
	if err != nil {
		return err
	}
	defer p.release(conn)
	return conn.explain(ctx, use(conn))
}

// acquire takes an idle connection or makes one. If the server is full, it waits until this
// source's other statements have ended, and then for at most the connect time-out.
func (p *pool) acquire(ctx context.Context) (*connection, error) {
	config, err := p.configure()
	if err != nil {
		return nil, err
	}
	for start := time.Now(); ; {
		conn, err := p.acquireNow(ctx)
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

// acquireNow tries an idle connection first, as it may have died. A statement that
// failed is never sent again: someone may have killed it on purpose.
func (p *pool) acquireNow(ctx context.Context) (*connection, error) {
	config, err := p.configure()
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	p.countLent(1)
	if conn := p.takeIdle(); conn != nil {
		pingCtx, cancel := context.WithTimeout(ctx, config.Timeout)
		defer cancel()
		if conn.driver.Ping(pingCtx) == nil {
			return conn, nil
		}
		conn.close()
		p.closeIdle() // Those are older still.
	}
	conn, err := connect(ctx, config)
	if err != nil {
		p.countLent(-1)
	}
	return conn, err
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
	if conn.abandoned {
		conn.close()
		p.kill(conn)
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

// kill stops an abandoned statement. The server notices a closed connection only when it next sends rows.
func (p *pool) kill(victim *connection) {
	ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	conn, err := p.acquireNow(ctx)
	if err != nil {
		return // The server is gone or full, and there is no other way to it.
	}
	if conn.server.instance == victim.server.instance { // Elsewhere the id is someone else's.
		_ = conn.exec(ctx, "KILL "+victim.id) // It may have ended already.
		conn.abandoned = false
	}
	p.release(conn)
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
	p.closeIdle()
}
