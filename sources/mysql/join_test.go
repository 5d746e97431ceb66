package mysql_test

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/mysqltest"
	"github.com/scant-sql/scant/sources/internal/sqltest"
)

func TestSamples(t *testing.T) {
	const rows = 4000
	setup := `CREATE TABLE plain (i INT PRIMARY KEY) SELECT i FROM ` + numbers("4000") + `;
		CREATE TABLE pair (i INT, a VARCHAR(9) CHARSET latin1 NOT NULL, b DATE NOT NULL, UNIQUE (i), UNIQUE (a, b))
		  SELECT i, CONCAT('é', i % 2) AS a, '2020-01-01' + INTERVAL i DAY AS b FROM plain;
		CREATE TABLE unseen (i INT, id INT INVISIBLE AUTO_INCREMENT PRIMARY KEY); INSERT INTO unseen SELECT i FROM plain;
		CREATE TABLE keyless (i INT UNIQUE, j INT NOT NULL, KEY (j)); CREATE VIEW v AS SELECT i FROM plain`
	each(t, setup, func(t *testing.T, db *mysqltest.Database) {
		session := begin(t, db.URL)
		for _, name := range []string{"plain", "pair", "unseen"} {
			table := sqltest.Table(t, session, name)
			draw := func(fraction float64, seed int64) []string {
				return table.Sample(sqltest.Bernoulli(fraction, seed)).Rows()
			}
			first, other := draw(0.25, 7), draw(0.25, -7)
			sqltest.WantRows(t, draw(0.25, 7), first...)
			both := slices.DeleteFunc(other, func(row string) bool { return !slices.Contains(first, row) })
			for share, count := range map[float64]int{0: len(draw(0, 7)), 0.0625: len(both), 0.25: len(first), 1: len(draw(1, 7))} {
				if math.Abs(float64(count)-share*rows) > 4*math.Sqrt(rows*share*(1-share)) {
					t.Errorf("%s: %d rows are not a share of %g", name, count, share)
				}
			}
		}
		sqltest.WantRefusal(t, sqltest.Table(t, session, "keyless").OfferSample(sqltest.Bernoulli(0.5, 1)), "unique key that is NOT NULL")
		sqltest.WantRefusal(t, sqltest.Table(t, session, "v").OfferSample(sqltest.Bernoulli(0.5, 1)), "view")
		sqltest.WantRefusal(t, sqltest.Table(t, session, "plain").OfferSample(connector.TableSample{UpperBound: 0.5, Method: connector.System}), "blocks")
	})
}

func TestNoPushedJoinComparesEveryPair(t *testing.T) {
	const rows = 1000
	setup := `CREATE TABLE t (id INT PRIMARY KEY, n INT, s VARCHAR(248), latin VARCHAR(248) CHARSET latin1, d DATE, y BIT(16), b VARBINARY(9),
			f DOUBLE, wide VARCHAR(255), long_text TEXT, keyed TEXT, KEY (keyed(9)))
		SELECT i AS id, i AS n, i AS s, i AS latin, '2020-01-01' + INTERVAL i DAY AS d, i AS y, i AS b, i AS f, i AS wide, i AS long_text, i AS keyed
		FROM ` + numbers(strconv.Itoa(rows)) + `; ANALYZE TABLE t`
	each(t, setup, func(t *testing.T, db *mysqltest.Database) {
		table := sqltest.Table(t, begin(t, db.URL), "t")
		for _, statement := range db.Statements() {
			if strings.HasPrefix(statement, "SET NAMES") {
				db.Query(statement) // The plans must be those of the source's own session.
			}
		}
		sqltest.WantRefusal(t, table.OfferJoin(connector.FullJoin, table, table.On("id", table, "id")), "no full join")
		for _, pair := range []string{"n=id", "id=n", "s=s", "s=latin", "d=d", "y=y", "b=b", "f=f", "wide=wide", "long_text=long_text", "s=keyed"} {
			left, right, _ := strings.Cut(pair, "=")
			for _, typ := range []connector.JoinType{connector.InnerJoin, connector.LeftJoin, connector.SemiJoin, connector.AntiJoin} {
				for _, op := range []connector.CompareOp{connector.Equal, connector.NotDistinct} {
					on := table.On(left, table, right)
					on.Op = op
					answer := table.OfferJoin(typ, table, on)
					if answer.Scan == nil && db.Server == mysqltest.MariaDB && slices.Contains([]string{"f", "wide", "long_text", "keyed"}, right) {
						sqltest.WantRefusal(t, answer, "no index serves the key")
						continue
					}
					joined, want := table.Join(typ, table, on), rows
					if typ == connector.AntiJoin {
						want = 0
					}
					if got := len(joined.Keep(0).Rows()); got != want {
						t.Errorf("%s gives %d rows", joined.Remote(), got)
					}
					if plan := plan(db, joined); !looksUp(plan) {
						t.Errorf("%s loops:\n%s", joined.Remote(), plan)
					}
				}
			}
		}
	})
}

// looksUp reports whether a plan for two tables finds the rows of one by hash or index.
func looksUp(plan string) bool {
	return slices.ContainsFunc([]string{"hash join", "|hash_ALL|", "|ref|", "|eq_ref|", "|index_subquery|", "|unique_subquery|", "|MATERIALIZED|"},
		func(sign string) bool { return strings.Contains(plan, sign) })
}
