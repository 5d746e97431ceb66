// Package postgres reads PostgreSQL, by binary COPY decoded straight into Arrow.
package postgres

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/internal/sqldb"
)

const (
	defaultConnectTimeout = 10 * time.Second
	idleTimeout           = 2 * time.Minute
	// readBufferSize lets one system call fetch many of the server's 8 kB writes.
	readBufferSize = 128 << 10
)

// Source is a PostgreSQL database. It keeps read-only connections between queries.
type Source struct {
	pool pool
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
	if given := config.ConnConfig; sqldb.HoldsPassword(given.Host, given.User, given.Database) {
		return nil, errMisplacedPassword
	}
	// Each session bounds its own connections. A bound here would let a query whose
	// rows nobody reads hold up all others.
	config.MaxConns = math.MaxInt32
	config.MinConns, config.MinIdleConns = 0, 0
	config.MaxConnIdleTime = idleTimeout

	conn := config.ConnConfig
	conn.DefaultQueryExecMode = pgx.QueryExecModeExec // One round trip.
	// A pooler refuses most other parameters, so each transaction sets what it needs.
	conn.RuntimeParams["client_encoding"] = "UTF8"
	if conn.RuntimeParams["application_name"] == "" {
		conn.RuntimeParams["application_name"] = "scant"
	}
	if conn.ConnectTimeout == 0 {
		conn.ConnectTimeout = defaultConnectTimeout
	}
	conn.BuildFrontend = func(r io.Reader, w io.Writer) *pgproto3.Frontend {
		return pgproto3.NewFrontend(bufio.NewReaderSize(r, readBufferSize), w)
	}

	pool, err := newPool(config)
	if err != nil {
		return nil, err
	}
	return &Source{pool}, nil
}

// connectionsSetting bounds the connections that one query holds on one source.
const connectionsSetting = "postgres.connections"

// Settings declares postgres.connections, postgres.stall_timeout, postgres.snapshot and postgres.split_blocks.
func (s *Source) Settings() []connector.Setting {
	return append([]connector.Setting{{Name: connectionsSetting, Default: "16", Check: func(value string) error {
		_, err := parseConnections(value)
		return err
	}}, stallSetting.Declare()}, sharingSettings...)
}

func parseConnections(value string) (int, error) {
	count, err := strconv.Atoi(value)
	if err != nil || count < 1 {
		return 0, errors.New("it takes a whole number of connections, from 1")
	}
	return count, nil
}

// Begin starts one query's use of the database. All its scans see one snapshot,
// which is taken when the first one starts.
func (s *Source) Begin(_ context.Context, query connector.Query) (connector.Session, error) {
	connections, err := parseConnections(query.Settings[connectionsSetting])
	if err != nil {
		return nil, fmt.Errorf("setting %s: %w", connectionsSetting, err)
	}
	stallTimeout, err := stallSetting.Of(query)
	if err != nil {
		return nil, err
	}
	session := newSession(s.pool, connections, stallTimeout)
	session.share(query.Settings)
	return session, nil
}

// Close closes the connections.
func (s *Source) Close() error {
	s.pool.close()
	return nil
}
