package mysql

import (
	"context"
	"fmt"
	"runtime"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/internal/sqldb"
)

// Connections cannot share a snapshot. But snapshots that start while the table is locked
// against writers all see it alike. A lock holds up others' work, so users must ask for it.

// lockSetUpSQL bounds the wait for the lock, and how long a stalled client can keep it.
// Without autocommit, InnoDB takes its own lock too, and so waits for prepared transactions.
const lockSetUpSQL = "SET autocommit = OFF, innodb_table_locks = ON, lock_wait_timeout = 1, innodb_lock_wait_timeout = 1, wait_timeout = 2"

// rangeKey returns nil unless the primary key starts with an integer.
func (s *session) rangeKey(table *sqldb.Table, indexes []*index) *sqldb.RangeKey {
	if s.settings.readers == 1 || len(indexes) == 0 || indexes[0].name != "PRIMARY" {
		return nil
	}
	first := indexes[0].columns[0]
	if first == nil || !arrow.IsInteger(first.Type.ID()) || first.Native.(*columnType).plain != "" {
		return nil
	}
	key := &sqldb.RangeKey{SQL: quote(first.Name), Readers: min(s.settings.readers, max(2, runtime.GOMAXPROCS(0)))}
	key.Span = func(ctx context.Context) (low, high int64, err error) {
		err = s.with(ctx, func(conn *connection) error {
			rows, err := conn.texts(ctx, fmt.Sprintf("SELECT min(%s), max(%[1]s) FROM %s", key.SQL, quoteTable(table.Name)))
			for _, row := range rows {
				low, high = number(row[0]), number(row[1])
			}
			return err
		})
		return low, high, err
	}
	key.Share = func(ctx context.Context) (sqldb.Database, func(), error) {
		shared := &snapshot{s.pool, make(chan *connection, key.Readers)}
		if err := shared.begin(ctx, table.Name, s.stallTimeout); err != nil {
			shared.end()
			if ctx.Err() == nil {
				s.logger.Warn("reading a table on one connection, as several could not share a snapshot", "table", table.Name, "cause", err)
			}
			return nil, nil, ctx.Err()
		}
		return shared, shared.end, nil
	}
	return key
}

// snapshot is a set of connections that see one table alike.
type snapshot struct {
	pool *pool
	free chan *connection
}

func (s *snapshot) begin(ctx context.Context, table connector.TableName, stallTimeout time.Duration) error {
	locker, err := s.pool.acquireNow(ctx, stallTimeout)
	if err != nil {
		return err
	}
	defer s.pool.release(locker)
	defer locker.close() // It has other settings, and may still hold the lock.

	var readers []*connection
	for range cap(s.free) {
		conn, err := s.pool.acquireNow(ctx, stallTimeout)
		if err != nil {
			return err
		}
		s.free <- conn
		if readers = append(readers, conn); conn.server.instance != locker.server.instance {
			return errOtherServer
		}
	}
	if err := locker.exec(ctx, lockSetUpSQL, "LOCK TABLES "+quoteTable(table)+" READ"); err != nil {
		return err
	}
	for _, conn := range readers {
		if err := conn.exec(ctx, "START TRANSACTION WITH CONSISTENT SNAPSHOT"); err != nil {
			return err
		}
	}
	return locker.exec(ctx, "UNLOCK TABLES") // That it succeeds proves that the lock held.
}

// Run never waits, as there is a connection for each range that is read at once.
func (s *snapshot) Run(ctx context.Context, statement sqldb.Statement, out *sqldb.Batcher, meter *connector.Meter) error {
	conn := <-s.free
	defer func() { s.free <- conn }()
	return conn.explain(ctx, conn.read(ctx, statement, out, meter))
}

func (s *snapshot) end() {
	ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	for range len(s.free) {
		conn := <-s.free
		if conn.abandoned || conn.exec(ctx, "ROLLBACK") != nil && !conn.isLost() {
			conn.close()
		}
		s.pool.release(conn)
	}
}
