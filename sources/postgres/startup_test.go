package postgres_test

import (
	"testing"

	"github.com/scant-sql/scant/internal/pgtest"
	"github.com/scant-sql/scant/sources/internal/sqltest"
)

// PgBouncer refuses a connection that starts with a parameter other than the few that it tracks.
func TestAConnectionStartsWithOnlyWhatAPoolerTakes(t *testing.T) {
	session := begin(t, pgtest.Database(t, `CREATE VIEW given AS SELECT name FROM pg_settings WHERE source = 'client';
		CREATE VIEW scans AS SELECT current_setting('synchronize_seqscans') AS joins_others`))
	sqltest.WantRows(t, sqltest.Table(t, session, "given").Rows(), "application_name", "client_encoding")
	sqltest.WantRows(t, sqltest.Table(t, session, "scans").Rows(), "off")
}
