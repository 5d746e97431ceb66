// Package postgres reads PostgreSQL, by binary COPY decoded straight into Arrow.
package postgres

import (
	"bufio"
	"context"
	"io"
	"math"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/scant-sql/scant/connector"
)

const (
	defaultConnectTimeout = 10 * time.Second
	idleTimeout           = 2 * time.Minute
	// readBufferSize lets one system call fetch many of the server's 8 kB writes.
	readBufferSize = 128 << 10
)

// Source is a PostgreSQL database. It keeps read-only connections between queries.
type Source struct {
	pool *pgxpool.Pool
}

// New returns the database at a postgres:// URL. What the URL leaves out comes
// from the PG* variables and .pgpass. It connects when a query first needs to.
func New(url string) (*Source, error) {
	if err := checkURL(url); err != nil {
		return nil, err
	}
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, explainConfig(err)
	}
	// A scan holds its connection until the engine has read it, which may be only
	// after another scan has started. Any bound could therefore deadlock.
	config.MaxConns = math.MaxInt32
	config.MinConns, config.MinIdleConns = 0, 0
	config.MaxConnIdleTime = idleTimeout

	conn := config.ConnConfig
	conn.DefaultQueryExecMode = pgx.QueryExecModeExec // One round trip.
	conn.RuntimeParams["client_encoding"] = "UTF8"
	conn.RuntimeParams["default_transaction_read_only"] = "on"
	// A scan that joined another in mid-table would give a local seeded sample other rows.
	conn.RuntimeParams["synchronize_seqscans"] = "off"
	if conn.RuntimeParams["application_name"] == "" {
		conn.RuntimeParams["application_name"] = "scant"
	}
	if conn.ConnectTimeout == 0 {
		conn.ConnectTimeout = defaultConnectTimeout
	}
	config.PingTimeout = conn.ConnectTimeout
	conn.BuildFrontend = func(r io.Reader, w io.Writer) *pgproto3.Frontend {
		return pgproto3.NewFrontend(bufio.NewReaderSize(r, readBufferSize), w)
	}

	pool, err := pgxpool.NewWithConfig(context.Background(), config)
	if err != nil {
		return nil, err
	}
	return &Source{pool}, nil
}

// Begin starts one query's use of the database.
func (s *Source) Begin(context.Context, connector.Query) (connector.Session, error) {
	return &session{s.pool}, nil
}

// Close closes the connections.
func (s *Source) Close() error {
	s.pool.Close()
	return nil
}

// session borrows a connection for each statement, and so has nothing to close.
type session struct {
	pool *pgxpool.Pool
}

func (s *session) Close() error { return nil }
