package sqlite

import (
	"testing"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/internal/sqltest"
)

func TestJoinEstimatesNeedNoAnalyze(t *testing.T) {
	const rows = 10_000
	table := sqltest.Table(t, begin(t, `CREATE TABLE t (id INTEGER PRIMARY KEY, serial INT, kind INT);
		WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 10000) INSERT INTO t SELECT i, -i, i % 5 FROM n`), "t")
	for key, want := range map[string]int64{"id": rows, "serial": rows, "kind": rows * rows / 5} {
		if got := table.Join(connector.InnerJoin, table, table.On(key, table, key)).Describe().EstimatedRows; got < want*9/10 || got > want*11/10 {
			t.Errorf("the join on %s is estimated at %d rows, and has %d", key, got, want)
		}
	}
}
