package scant_test

import (
	"testing"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/mysqltest"
)

// A server that moves or reuses a bytewise test may forget that it is one.
func TestALooseCollationSurvivesTheServersOwnRewrites(t *testing.T) {
	setup := func(text string) []string {
		return []string{
			"CREATE TABLE a (s " + text + ", n int)", "CREATE TABLE b (s " + text + ")", "CREATE INDEX b_s ON b (s)",
			"INSERT INTO a VALUES ('open', 1), ('Open', 10), ('OPEN', 100), ('paid', 5)", "INSERT INTO b VALUES ('Open'), ('x')",
			"CREATE VIEW grouped AS SELECT s, sum(n) AS total FROM a GROUP BY s", "CREATE VIEW once AS SELECT DISTINCT s FROM a",
			"CREATE VIEW windowed AS SELECT s, sum(n) OVER (PARTITION BY s) AS total FROM a",
		}
	}
	check := func(t *testing.T, source connector.Source) {
		c := open(t, sources{"src": source})
		for _, query := range []string{
			"FROM src.a WHERE NOT EXISTS (FROM src.b WHERE a.s = b.s)",
			"FROM src.grouped WHERE s = 'open'", "FROM src.grouped WHERE s = 'Open'", "FROM src.grouped WHERE s LIKE 'o%'",
			"FROM src.once WHERE s <> 'open'", "SELECT count(*) FROM src.once WHERE s = 'OPEN'", "FROM src.windowed WHERE s = 'Open'",
		} {
			c.wantAnswer(query, query)
			c.wantPlan(query, "!NotPushed")
		}
	}
	t.Run("sqlite", func(t *testing.T) { check(t, sqliteSource(t, setup("TEXT COLLATE NOCASE")...)) })
	t.Run("postgres", func(t *testing.T) {
		source, _ := postgresSource(t, append([]string{"CREATE EXTENSION citext"}, setup("citext")...)...)
		check(t, source)
	})
	mysqltest.Each(t, func(t *testing.T, server mysqltest.Server) {
		source, _ := mysqlSource(t, server, setup("varchar(10)")...)
		check(t, source)
	})
}
