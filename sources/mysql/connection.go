package mysql

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"syscall"
	"time"

	"github.com/go-sql-driver/mysql"

	"github.com/scant-sql/scant/sources/internal/stall"
)

// driverConn is the part of the driver's connection that is used. Going round
// database/sql saves a lock and a conversion for each row.
type driverConn interface {
	driver.QueryerContext
	driver.ExecerContext
	driver.Pinger
	driver.Validator
	io.Closer
}

// connection is a read-only connection that runs one statement at a time.
type connection struct {
	dialer *stall.Dialer
	config *mysql.Config
	driver driverConn
	socket *socket
	server server
	// id is the server's number for it.
	id string
	// database is the default one, or empty.
	database string
	// abandoned is set while the server may be running a statement that nobody reads.
	abandoned bool
	// stallTimeout is that of the query which has borrowed it.
	stallTimeout time.Duration
	// stalled says why it was cut, if it was.
	stalled error
	// closed is set when it was closed on purpose.
	closed bool
	// expiry closes it when it has been idle for long.
	expiry *time.Timer
}

// connect returns the server's errors as they are.
func connect(ctx context.Context, dialer *stall.Dialer, config *mysql.Config) (*connection, error) {
	ctx, cancel := context.WithTimeout(ctx, config.Timeout)
	defer cancel()
	c := &connection{dialer: dialer, config: config}
	config = config.Clone()
	config.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dialer.Dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		c.socket = newSocket(conn)
		return c.socket, nil
	}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	opened, err := connector.Connect(ctx)
	if err == nil {
		c.driver = opened.(driverConn)
		if err = c.setUp(ctx); err == nil && c.driver.IsValid() {
			return c, nil
		}
		err = cmp.Or(err, mysql.ErrInvalidConn) // The time ran out just as the last answer came.
		c.close()
	}
	if c.socket != nil && isBreak(err) {
		err = cmp.Or(ctx.Err(), errors.New(c.socket.Cause()))
	}
	return nil, err
}

// isBreak knows the words of the driver and of TLS for a connection that has ended.
func isBreak(err error) bool {
	_, fromSystem := errors.AsType[syscall.Errno](err)
	return fromSystem || errors.Is(err, mysql.ErrInvalidConn) || errors.Is(err, driver.ErrBadConn) ||
		errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}

func (c *connection) setUp(ctx context.Context) error {
	rows, err := c.texts(ctx, serverSQL)
	if err != nil {
		return err
	}
	if len(rows) != 1 {
		return mysql.ErrMalformPkt
	}
	c.id, c.database = rows[0][0], rows[0][4]
	if c.server, err = parseServer(rows[0][1], rows[0][2], rows[0][3]); err != nil {
		return err
	}
	// A server that started again within its first second would pass for the same one, and
	// have the new holder of this id killed. A connection that outlasts that second is safe.
	if isFirstSecond := rows[0][5] == "1"; isFirstSecond {
		select {
		case <-time.After(time.Second):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return c.exec(ctx, c.server.setUpSQL(), readOnlySQL)
}

func (c *connection) exec(ctx context.Context, statements ...string) error {
	defer c.watch()()
	for _, statement := range statements {
		if _, err := c.driver.ExecContext(ctx, statement, nil); err != nil {
			c.abandoned = c.abandoned || ctx.Err() != nil
			return err
		}
	}
	return nil
}

// query hands each of a statement's rows to use. The values are valid only during the call.
func (c *connection) query(ctx context.Context, sql string, use func([]driver.Value) error) error {
	defer c.watch()()
	rows, err := c.driver.QueryContext(ctx, sql, nil)
	if err != nil {
		c.abandoned = c.abandoned || ctx.Err() != nil
		return err
	}
	defer func() { _ = rows.Close() }()
	values := make([]driver.Value, len(rows.Columns()))
	for {
		switch err := rows.Next(values); {
		case err == io.EOF:
			return nil
		case err != nil:
			c.abandoned = c.abandoned || ctx.Err() != nil
			return err
		}
		if err := use(values); err != nil {
			c.abandoned = true
			_ = c.socket.Close() // Otherwise closing the rows would read them all.
			return err
		}
	}
}

// texts returns a small result, with NULL as "".
func (c *connection) texts(ctx context.Context, sql string) ([][]string, error) {
	var rows [][]string
	err := c.query(ctx, sql, func(values []driver.Value) error {
		row := make([]string, len(values))
		for i, value := range values {
			if text, ok := value.([]byte); ok {
				row[i] = string(text)
			} else if value != nil {
				row[i] = fmt.Sprint(value)
			}
		}
		rows = append(rows, row)
		return nil
	})
	return rows, err
}

// number reads a value of texts. It is 0 for NULL.
func number(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}

// isLost reports whether the connection has broken by itself.
func (c *connection) isLost() bool { return !c.closed && (c.stalled != nil || !c.driver.IsValid()) }

func (c *connection) close() {
	c.closed = true
	_ = c.driver.Close()
}
