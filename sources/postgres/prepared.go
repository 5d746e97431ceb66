package postgres

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// The server takes longer to plan the look-ups of a table than to run them. So they are
// prepared on a connection that goes on to serve a second query. Behind a pooler they are
// not, as the next statement may go to another of the server's processes.

// The keys of a direct connection's custom data.
const (
	// firstSessionKey holds the session that it first served.
	firstSessionKey = "scant.firstSession"
	// preparedKey holds the set of the prepared statements' names.
	preparedKey = "scant.prepared"
)

// noteLookUp is told the process that answered. A pooler reports another one on connecting.
func (s *session) noteLookUp(conn *pgx.Conn, backend uint32) {
	if data := conn.PgConn().CustomData(); data[firstSessionKey] == nil && backend == conn.PgConn().PID() {
		data[firstSessionKey], data[preparedKey] = s, map[string]bool{}
	}
}

// A pipeline sends look-ups together with what prepares them.
type pipeline struct {
	*pgconn.Pipeline
	conn *pgx.Conn
	// prepared is nil if nothing is to be prepared.
	prepared map[string]bool
	// preparing holds the names that are sent and not yet confirmed.
	preparing []string
}

func (s *session) startLookUps(ctx context.Context, conn *pgx.Conn) *pipeline {
	p := &pipeline{Pipeline: conn.PgConn().StartPipeline(ctx), conn: conn}
	if data := conn.PgConn().CustomData(); data[firstSessionKey] != s {
		p.prepared, _ = data[preparedKey].(map[string]bool)
	}
	return p
}

func (p *pipeline) send(name, sql string, arguments ...string) {
	values, binary := make([][]byte, len(arguments)), []int16{pgx.BinaryFormatCode}
	for i, argument := range arguments {
		values[i] = []byte(argument)
	}
	if p.prepared == nil {
		p.SendQueryParams(sql, values, nil, nil, binary)
		return
	}
	if !p.prepared[name] && !slices.Contains(p.preparing, name) {
		p.SendDeallocate(name) // An earlier pipeline may have failed before it read the confirmation.
		p.SendPrepare(name, sql, nil)
		p.preparing = append(p.preparing, name)
	}
	p.SendQueryPrepared(name, values, nil, binary)
}

// receive hands the next look-up's rows to read.
func (p *pipeline) receive(read func(pgx.Rows) error) error {
	for {
		switch result, err := p.GetResults(); result := result.(type) {
		case *pgconn.ResultReader:
			return read(pgx.RowsFromResultReader(p.conn.TypeMap(), result))
		case *pgconn.StatementDescription:
			p.prepared[p.preparing[0]], p.preparing = true, p.preparing[1:]
		case *pgconn.CloseComplete:
		default:
			return cmp.Or(err, errors.New("PostgreSQL left a look-up unanswered"))
		}
	}
}
