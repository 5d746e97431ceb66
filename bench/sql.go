package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/scant-sql/scant/sources/postgres"
)

var sqlWorkloads = []workload{
	{"join", sampledJoin}, {"extract", extract}, {"keys", keyJoin}, {"tpch", tpchInPostgres}, {"tpch-split", tpchSplit},
}

// load connects to the benchmark's server and runs the statements that make its tables.
func load(ctx context.Context, c config, statements ...string) (*pgconn.PgConn, error) {
	if c.postgres == "" {
		return nil, errors.New("there is no PostgreSQL server: run `make bench`")
	}
	server, err := pgconn.Connect(ctx, c.postgres)
	if err != nil {
		return nil, err
	}
	for _, statement := range statements {
		if err := server.Exec(ctx, statement).Close(); err != nil {
			return nil, errors.Join(err, server.Close(ctx))
		}
	}
	return server, nil
}

// A database is a workload's tables, with a warm engine to which they are attached.
type database struct {
	// config names this database.
	config
	ctx    context.Context
	server *pgconn.PgConn
	engine *session
}

// openDatabase calls fill only if the server has not kept the database from an earlier run.
func openDatabase(ctx context.Context, c config, name string, fill func(*database) error) (_ *database, err error) {
	admin, err := load(ctx, c)
	if err != nil {
		return nil, err
	}
	// The comment marks a database that is whole.
	found, err := admin.Exec(ctx, fmt.Sprintf(
		"SELECT FROM pg_database WHERE datname = '%s' AND shobj_description(oid, 'pg_database') = 'loaded'", name)).ReadAll()
	loaded := err == nil && found[0].CommandTag.RowsAffected() > 0
	if err == nil && !loaded {
		err = errors.Join(admin.Exec(ctx, "DROP DATABASE IF EXISTS "+name).Close(), admin.Exec(ctx, "CREATE DATABASE "+name).Close())
	}
	address, urlErr := url.Parse(c.postgres)
	if err := errors.Join(err, urlErr, admin.Close(ctx)); err != nil {
		return nil, err
	}
	address.Path = "/" + name
	c.postgres = address.String()

	d := &database{config: c, ctx: ctx}
	if d.server, err = load(ctx, c, "CREATE EXTENSION IF NOT EXISTS pg_stat_statements"); err != nil {
		return nil, err
	}
	source, err := postgres.New(c.postgres)
	if err == nil {
		d.engine, err = openSession(ctx, source)
	}
	if err == nil && !loaded {
		if err = fill(d); err == nil {
			err = d.exec("VACUUM (FREEZE, ANALYZE)", "CHECKPOINT", "COMMENT ON DATABASE "+name+" IS 'loaded'")
		}
	}
	if err != nil {
		d.close()
		return nil, err
	}
	return d, nil
}

func (d *database) close() {
	if d.engine != nil {
		d.engine.close()
	}
	_ = d.server.Close(d.ctx)
}

func (d *database) exec(statements ...string) error {
	for _, statement := range statements {
		if err := d.server.Exec(d.ctx, statement).Close(); err != nil {
			return err
		}
	}
	return nil
}

// rows returns PostgreSQL's own answer, in the form of session.rows.
func (d *database) rows(sql string) ([]string, error) {
	result := d.server.ExecParams(d.ctx, sql, nil, nil, nil, nil).Read()
	rows := make([]string, len(result.Rows))
	for i, row := range result.Rows {
		values := make([]string, len(row))
		for j, value := range row {
			if values[j] = string(value); value == nil {
				values[j] = "(null)"
			}
		}
		rows[i] = strings.Join(values, "|")
	}
	return rows, result.Err
}

// copying is the contender that has the server send a query's rows, and decodes nothing.
func (d *database) copying(sql string) contender {
	return timed(func() error {
		_, err := d.server.CopyTo(d.ctx, io.Discard, "COPY ("+sql+") TO STDOUT (FORMAT binary)")
		return err
	})
}

// movedBy returns the rows that the server sent during work, but for those of its catalog.
func (d *database) movedBy(work func() error) (int64, error) {
	if err := d.exec("SELECT pg_stat_statements_reset()"); err != nil {
		return 0, fmt.Errorf("start the server with scripts/postgres.sh --tuned: %w", err)
	}
	if err := work(); err != nil {
		return 0, err
	}
	moved, err := d.rows(`SELECT coalesce(sum(rows), 0) FROM pg_stat_statements
		WHERE query ~* '\mFROM\M' AND query !~* 'pg_(attribute|class|database|enum|index|namespace|postmaster|settings|stat|type)'`)
	if err != nil {
		return 0, err
	}
	return strconv.ParseInt(moved[0], 10, 64)
}
