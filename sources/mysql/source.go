// Package mysql reads MySQL and MariaDB.
package mysql

import (
	"context"
	"log/slog"
	"time"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/internal/sqldb"
	"github.com/scant-sql/scant/sources/internal/stall"
)

// Source is a MySQL or MariaDB server, whose databases are its schemas. It keeps
// read-only connections between queries.
type Source struct {
	pool *pool
}

// New returns the server at a mysql:// or mariadb:// URL. What the URL leaves out comes from
// ~/.my.cnf and then the MYSQL_* variables. It connects when a query first needs to.
func New(url string) (*Source, error) {
	given, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	return &Source{&pool{given: given, dialer: stall.NewDialer()}}, nil
}

// Begin starts one query's use of the server.
func (s *Source) Begin(_ context.Context, query connector.Query) (connector.Session, error) {
	settings, err := parseSettings(query.Settings)
	if err != nil {
		return nil, err
	}
	stallTimeout, err := stallSetting.Of(query)
	if err != nil {
		return nil, err
	}
	return &session{pool: s.pool, settings: settings, stallTimeout: stallTimeout, logger: query.Logger}, nil
}

// Close closes the connections.
func (s *Source) Close() error {
	s.pool.close()
	return nil
}

// session borrows a connection for each statement, and so has nothing to close.
type session struct {
	pool         *pool
	settings     settings
	stallTimeout time.Duration
	logger       *slog.Logger
	lookUps      sqldb.LookUps
}

func (s *session) Close() error { return nil }
