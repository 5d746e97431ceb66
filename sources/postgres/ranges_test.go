package postgres_test

import (
	"strings"
	"testing"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/pgtest"
	"github.com/scant-sql/scant/internal/scantest"
	"github.com/scant-sql/scant/sources/internal/sqltest"
	"github.com/scant-sql/scant/sources/postgres"
)

// bigRows fill 50 MB, as the tables' blocks are left mostly empty.
const bigRows = 130_000

func TestLargeScansAreReadInRanges(t *testing.T) {
	url := pgtest.Database(t, `
		CREATE UNLOGGED TABLE big (id int PRIMARY KEY, tenth int) WITH (fillfactor = 10, autovacuum_enabled = off);
		INSERT INTO big SELECT i, i % 10 FROM generate_series(1, 130000) i;
		CREATE TABLE whole (LIKE big) PARTITION BY RANGE (id);
		CREATE UNLOGGED TABLE low PARTITION OF whole FOR VALUES FROM (0) TO (30000) WITH (fillfactor = 10);
		CREATE UNLOGGED TABLE high PARTITION OF whole DEFAULT WITH (fillfactor = 10);
		INSERT INTO whole TABLE big; ANALYZE big, whole; GRANT SELECT ON big TO PUBLIC`)
	// wantRanges checks a scan's rows against SQL's, and how many statements the server got.
	wantRanges := func(t *testing.T, scan sqltest.Scan, split bool, sql string) {
		t.Helper()
		before := len(pgtest.Statements(t, url))
		sqltest.WantRows(t, scan.Rows(), pgtest.Query(t, url, sql)...)
		sent := pgtest.Statements(t, url)[before:]
		if shown := len(scan.Describe().Details) > 1; shown != split || len(sent) > 1 != split || strings.Contains(sent[0], "ctid") != split {
			t.Errorf("EXPLAIN shows ranges: %t; the server got %q", shown, sent)
		}
	}

	t.Run("where that pays", func(t *testing.T) {
		session := begin(t, url)
		big := sqltest.Table(t, session, "big")
		wantRanges(t, big, true, "TABLE big")
		wantRanges(t, sqltest.Table(t, session, "whole"), true, "TABLE big")
		wantRanges(t, big.Filter(big.Is("tenth", connector.Less, int64(3))).Keep(0), true, "SELECT id FROM big WHERE tenth < 3")
		wantRanges(t, big.Filter(big.Is("tenth", connector.Equal, int64(3))), false, "SELECT * FROM big WHERE tenth = 3")
		wantRanges(t, big.Filter(big.Is("id", connector.Less, int64(39_000))), false, "SELECT * FROM big WHERE id < 39000")
		wantRanges(t, big.Limit(100_000), false, "TABLE big LIMIT 100000")
		wantRanges(t, big.Sample(sqltest.Bernoulli(0.9, 1)), false, "SELECT * FROM big TABLESAMPLE BERNOULLI (90) REPEATABLE (1)")
	})
	t.Run("one at first", func(t *testing.T) {
		big, before := sqltest.Table(t, begin(t, url), "big"), len(pgtest.Statements(t, url))
		_, stop := hold(t, big)
		stop()
		if sent := pgtest.Statements(t, url)[before:]; len(sent) != 1 {
			t.Errorf("the server got %q", sent)
		}
	})
	t.Run("on a full server", func(t *testing.T) {
		finish, _ := hold(t, sqltest.Table(t, begin(t, asNewUser(t, pgtest.Database(t), "CONNECTION LIMIT 1")+"&dbname="+
			pgtest.Query(t, url, "SELECT current_database()")[0]), "big"))
		wantCount(t, finish, bigRows)
	})
	t.Run("not on one connection", func(t *testing.T) {
		source, err := postgres.New(url)
		if err != nil {
			t.Fatal(err)
		}
		session := scantest.BeginWith(t, source, map[string]string{"postgres.connections": "1"})
		wantRanges(t, sqltest.Table(t, session, "big"), false, "TABLE big")
	})
	t.Run("in order, while rows move", func(t *testing.T) {
		big := sqltest.Table(t, begin(t, url), "big")
		pgtest.Query(t, url, "INSERT INTO big SELECT generate_series(130001, 140000)") // They lie past the planned span.
		finish, _ := hold(t, big)
		pgtest.Query(t, url, "UPDATE big SET id = -id WHERE id % 50 = 0; DELETE FROM big WHERE id % 7 = 0", "VACUUM big")
		wantCount(t, finish, 140_000)
	})
}
