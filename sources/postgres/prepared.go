package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// The server takes longer to plan the look-ups of a table than to run them. So they are
// prepared on a connection that goes on to serve a second query, which spares a single
// query the round trips. Behind a pooler they are not, as the next statement may go to
// another of the server's processes.

// firstSessionKey holds, in a direct connection's custom data, the session that it first served.
const firstSessionKey = "scant.firstSession"

// noteLookUp is told the process that answered. A pooler reports another one on connecting.
func (s *session) noteLookUp(conn *pgx.Conn, backend uint32) {
	if data := conn.PgConn().CustomData(); data[firstSessionKey] == nil && backend == conn.PgConn().PID() {
		data[firstSessionKey] = s
	}
}

func (s *session) prepareLookUps(ctx context.Context, conn *pgx.Conn) error {
	if first := conn.PgConn().CustomData()[firstSessionKey]; first == nil || first == s {
		return nil
	}
	for _, sql := range []string{relationSQL, columnsSQL, indexesSQL, statisticsSQL} {
		// Under its own text as its name, a statement is prepared once and then used by itself.
		if _, err := conn.Prepare(ctx, sql, sql); err != nil {
			return err
		}
	}
	return nil
}
