package mysql

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"time"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/internal/sqldb"
)

const answerPatience = time.Second

// Run implements [sqldb.Database].
func (s *session) Run(ctx context.Context, statement sqldb.Statement, out *sqldb.Batcher, meter *connector.Meter) error {
	return s.with(ctx, func(conn *connection) error {
		defer s.pool.running.add(out, statement.Tables)()
		// It may be queued behind an ALTER TABLE, which itself waits for an unread scan.
		stuck := time.AfterFunc(answerPatience, func() {
			if conn.socket.received.Load() == 0 {
				s.pool.running.hurryRivals(out)
			}
		})
		defer stuck.Stop()
		return conn.read(ctx, statement, out, meter)
	})
}

func (c *connection) read(ctx context.Context, statement sqldb.Statement, out *sqldb.Batcher, meter *connector.Meter) error {
	decoders := make([]decoder, len(statement.Columns))
	for i := range decoders {
		decoders[i] = newDecoder(out.Column(i))
	}
	var row []driver.Value
	fill := func() (int, error) {
		size := 0
		for i, decode := range decoders {
			if row[i] == nil {
				out.Column(i).AppendNull()
			} else if err := decode(row[i]); errors.Is(err, errChanged) {
				column := statement.Columns[i]
				return 0, fmt.Errorf("table %s, column %q: %w; if the table was just altered, run the query again", column.Table, column.Name, err)
			} else if err != nil {
				return 0, statement.Columns[i].Unreadable(err)
			}
			text, _ := row[i].([]byte)
			size += max(8, len(text))
		}
		return size, nil
	}

	meter.Requests.Add(1)
	c.socket.received.Store(0)
	defer func() { meter.Bytes.Add(c.socket.received.Load()) }()
	return c.query(ctx, statement.SQL, func(values []driver.Value) error {
		row = values
		return out.AddRow(fill)
	})
}
