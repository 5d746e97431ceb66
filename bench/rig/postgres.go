package rig

import (
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/scant-sql/scant/bench/race"
	"github.com/scant-sql/scant/bench/score"
	"github.com/scant-sql/scant/sources/postgres"
)

// A Database is a connection to a workload's tables in PostgreSQL.
type Database struct {
	URL  string
	Conn *pgconn.PgConn

	bench *Bench
}

// Connect opens a connection to PostgreSQL.
func (b *Bench) Connect(address string) (*Database, error) {
	if address == "" {
		return nil, errors.New("there is no PostgreSQL server: run `make bench`")
	}
	conn, err := pgconn.Connect(b.Ctx, address)
	if err != nil {
		return nil, err
	}
	b.Cleanup(func() { _ = conn.Close(b.Ctx) })
	return &Database{URL: address, Conn: conn, bench: b}, nil
}

// Database calls fill only if the server has not kept the database from an earlier run.
func (b *Bench) Database(name string, fill func(*Database) error) (*Database, error) {
	admin, err := b.Connect(b.Postgres)
	if err != nil {
		return nil, err
	}
	// The comment marks a database that is whole.
	whole, err := admin.Rows(fmt.Sprintf(
		"SELECT 1 FROM pg_database WHERE datname = '%s' AND shobj_description(oid, 'pg_database') = 'loaded'", name))
	if err == nil && len(whole) == 0 {
		err = admin.Exec("DROP DATABASE IF EXISTS "+name, "CREATE DATABASE "+name)
	}
	address, urlErr := url.Parse(b.Postgres)
	if err := errors.Join(err, urlErr); err != nil {
		return nil, err
	}
	address.Path = "/" + name
	d, err := b.Connect(address.String())
	if err != nil || len(whole) > 0 {
		return d, err
	}
	if err := errors.Join(d.Exec("CREATE EXTENSION pg_stat_statements"), fill(d)); err != nil {
		return nil, fmt.Errorf("load %s: %w", name, err)
	}
	return d, d.Exec("VACUUM (FREEZE, ANALYZE)", "CHECKPOINT", "COMMENT ON DATABASE "+name+" IS 'loaded'")
}

// Session opens Scant on the database.
func (d *Database) Session() (*Session, error) {
	source, err := postgres.New(d.URL)
	if err != nil {
		return nil, err
	}
	return d.bench.Session(source)
}

// Exec runs statements, and drops their rows.
func (d *Database) Exec(statements ...string) error {
	for _, statement := range statements {
		if err := d.Conn.Exec(d.bench.Ctx, statement).Close(); err != nil {
			return err
		}
	}
	return nil
}

// Rows is a [race.Asker] for PostgreSQL's own answer.
func (d *Database) Rows(sql string) ([]string, error) {
	result := d.Conn.ExecParams(d.bench.Ctx, sql, nil, nil, nil, nil).Read()
	rows := make([]string, len(result.Rows))
	for i, row := range result.Rows {
		values := make([]string, len(row))
		for j, value := range row {
			if values[j] = string(value); value == nil {
				values[j] = null
			}
		}
		rows[i] = strings.Join(values, "|")
	}
	return rows, result.Err
}

// Limit is the contender that has the server do a run, with no engine.
func (d *Database) Limit(name string, run race.Run) race.Contender {
	return race.Contender{Name: name, Role: score.Limit, Run: run, Probes: []race.Probe{d.Traffic}}
}

// Copying is the run that has the server send a query's rows, and decodes nothing.
func (d *Database) Copying(sql string) race.Run {
	return race.Timed(func() error {
		_, err := d.Conn.CopyTo(d.bench.Ctx, io.Discard, "COPY ("+sql+") TO STDOUT (FORMAT binary)")
		return err
	})
}

// trafficSQL counts all statements but the probe's own, and the rows of all but the catalog's.
const trafficSQL = `SELECT coalesce(sum(calls), 0), coalesce(sum(rows) FILTER (WHERE query ~* '\m(FROM|COPY)\M'
		AND query !~* 'pg_(attribute|class|database|enum|index|namespace|postmaster|settings|stat|type)'), 0)
	FROM pg_stat_statements WHERE query !~ 'pg_stat_(statements|activity)'`

// Traffic is the probe of the statements that the server ran, the rows that it sent, and the bytes on loopback.
func (d *Database) Traffic(entry *score.Entry, run func() error) error {
	if err := d.Exec("SELECT pg_stat_statements_reset()"); err != nil {
		return fmt.Errorf("start the server with scripts/postgres.sh --tuned: %w", err)
	}
	before := loopbackBytes()
	if err := run(); err != nil {
		return err
	}
	entry.Source.Bytes = loopbackBytes() - before
	counts, err := d.Rows(trafficSQL)
	if err == nil {
		_, err = fmt.Sscanf(counts[0], "%d|%d", &entry.Source.Requests, &entry.Source.Rows)
	}
	return err
}

// EndOthers ends the statements that an engine left running, which would slow the next.
func (d *Database) EndOthers() error {
	return d.Exec(`SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity
		WHERE datname = current_database() AND state = 'active' AND pid <> pg_backend_pid()`)
}
