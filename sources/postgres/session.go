package postgres

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/scant-sql/scant/sources/internal/sqldb"
)

const (
	retryInterval = 100 * time.Millisecond
	// fullServerPause is how long a server that had no connection left is not asked again.
	fullServerPause = time.Second
)

// session lends connections to one query's statements.
//
// A statement holds its connection until the engine has read it, which may be only
// after another has been read. So a statement that has to wait hurries the running
// ones, which then end whatever the engine does. One connection serves any query.
type session struct {
	pool           pool
	maxConnections int
	stallTimeout   time.Duration
	lookUps        sqldb.LookUps

	// exporting is held from the sending of exportSQL to its answer.
	exporting sync.Mutex
	snapshot  string
	// snapshotIsGiven is set if the user holds it open, and rowsStay if none can move between blocks.
	snapshotIsGiven, rowsStay bool
	// instance is the server that has the snapshot, as text.
	instance atomic.Value
	anchor   atomic.Pointer[pgxpool.Conn]
	// freeAnchor holds the anchor between statements, and is closed if that is lost.
	freeAnchor chan *pgxpool.Conn

	mu sync.Mutex
	// connections counts those held and those being made.
	connections int
	refusedAt   time.Time
	running     map[*sqldb.Batcher]bool
}

func newSession(pool pool, maxConnections int, stallTimeout time.Duration) *session {
	return &session{
		pool: pool, maxConnections: maxConnections, stallTimeout: stallTimeout,
		freeAnchor: make(chan *pgxpool.Conn, 1), running: map[*sqldb.Batcher]bool{},
	}
}

// Close ends the snapshot.
func (s *session) Close() error {
	select {
	case conn := <-s.freeAnchor:
		if conn != nil {
			s.release(conn)
		}
	default:
	}
	return nil
}

// withConn lends a connection to use. When it returns, no statement is running.
func (s *session) withConn(ctx context.Context, use func(*pgxpool.Conn) error) error {
	conn, err := s.borrow(ctx)
	if err != nil {
		return err
	}
	stopWatch := s.watch(conn.Conn().PgConn())
	err = use(conn)
	if stalled := stopWatch(); stalled != nil && err != nil && ctx.Err() == nil {
		err = stallSetting.Explain("PostgreSQL", stalled)
	}
	switch {
	case conn != s.anchor.Load():
		s.release(conn)
	case settle(conn.Conn().PgConn(), stateInTransaction, rewindSQL):
		s.freeAnchor <- conn
	default:
		close(s.freeAnchor)
		s.release(conn)
	}
	return err
}

// borrow takes the anchor, or a connection of the pool. If the server is full and none
// is this query's, it gives other queries until the connect time-out to hand one back.
func (s *session) borrow(ctx context.Context) (*pgxpool.Conn, error) {
	for start, wait := time.Now(), false; ; wait = true {
		if conn, err := s.takeAnchor(ctx, wait); conn != nil || err != nil {
			return conn, err
		}
		if s.reserve() {
			conn, err := s.pool.acquire(ctx, s.stallTimeout)
			if err == nil {
				return conn, nil
			}
			s.unreserve(true)
			config := &s.pool.Config().ConnConfig.Config
			hopeless := s.pool.Stat().TotalConns() == 0 || time.Since(start) > config.ConnectTimeout
			if ctx.Err() != nil {
				return nil, ctx.Err()
			} else if sqlState(err) != tooManyConnections || hopeless && s.anchor.Load() == nil {
				return nil, explainConnect(err, config)
			}
		}
		s.hurry()
	}
}

// takeAnchor returns nil if there is no anchor yet, or if it is in use.
func (s *session) takeAnchor(ctx context.Context, wait bool) (*pgxpool.Conn, error) {
	var conn *pgxpool.Conn
	alive := true
	select {
	case conn, alive = <-s.freeAnchor:
	default:
		if wait {
			select {
			case conn, alive = <-s.freeAnchor:
			case <-time.After(retryInterval):
			case <-ctx.Done():
				return nil, ctx.Err()
			}
		}
	}
	if !alive {
		return nil, errSnapshotLost
	}
	return conn, nil
}

// reserve reports whether the session may ask the pool for one more connection.
func (s *session) reserve() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	serverFull := time.Since(s.refusedAt) < fullServerPause && s.pool.Stat().IdleConns() == 0
	if serverFull || s.connections >= s.maxConnections {
		return false
	}
	s.connections++
	return true
}

func (s *session) unreserve(refused bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.connections--
	if refused {
		s.refusedAt = time.Now()
	}
}

// release hands a connection to the pool, which closes one that is not idle.
func (s *session) release(conn *pgxpool.Conn) {
	if pg := conn.Conn().PgConn(); !settle(pg, stateIdle, rollbackSQL) {
		s.pool.evict(pg)
	}
	conn.Release()
	s.unreserve(false)
}

// track lists a statement as running until the returned function is called.
func (s *session) track(out *sqldb.Batcher) (done func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.running[out] = true
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.running, out)
	}
}

// hurry makes the running statements give up their connections and locks.
func (s *session) hurry() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for out := range s.running {
		out.Hurry()
	}
}
