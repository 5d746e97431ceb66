package postgres_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/pgtest"
	"github.com/scant-sql/scant/internal/scantest"
	"github.com/scant-sql/scant/sources/internal/sqltest"
)

const shop = `
CREATE TABLE orders AS SELECT i AS id, nullif(i * 7 % 330, 5) AS uid, (ARRAY['open', 'done'])[1 + i % 2] AS status FROM generate_series(1, 3000) i;
CREATE TABLE users AS SELECT i AS id, i % 45 AS rid, 'user ' || i AS name FROM generate_series(30, 360) i;
CREATE TABLE regions AS SELECT i AS id, 'region ' || i AS name FROM generate_series(5, 50) i;
ANALYZE`

var joinTypes = []connector.JoinType{connector.InnerJoin, connector.LeftJoin, connector.RightJoin}

// side returns a table, sampled if seed is not 0, and the same as hand-written SQL.
func side(t *testing.T, session connector.Session, name string, seed int64) (sqltest.Scan, string) {
	table := sqltest.Table(t, session, name)
	if seed == 0 {
		return table, name
	}
	return table.Sample(sqltest.Bernoulli(0.4, seed)), fmt.Sprintf("%s TABLESAMPLE BERNOULLI (40) REPEATABLE (%d)", name, seed)
}

func TestSampledJoinEqualsHandWrittenSQL(t *testing.T) {
	url := pgtest.Database(t, shop)
	session := begin(t, url)
	for _, typ := range joinTypes {
		for _, seeds := range [][2]int64{{0, 0}, {7, 0}, {0, -9}, {7, 1 << 62}} {
			t.Run(fmt.Sprint(typ, seeds), func(t *testing.T) {
				orders, ordersSQL := side(t, session, "orders", seeds[0])
				users, usersSQL := side(t, session, "users", seeds[1])
				joined := orders.Join(typ, users, orders.On("uid", users, "id"))
				want := pgtest.Query(t, url, fmt.Sprintf("SELECT * FROM %s %s %s ON uid = users.id", ordersSQL, typ, usersSQL))

				before := len(pgtest.Statements(t, url))
				sqltest.WantRows(t, joined.Rows(), want...)
				sqltest.WantRows(t, pgtest.Statements(t, url)[before:], "COPY ("+joined.Remote()+") TO STDOUT (FORMAT binary)")
			})
		}
	}
}

func TestNestedJoinsKeepSamplesAndFiltersInPlace(t *testing.T) {
	url := pgtest.Database(t, shop)
	session := begin(t, url)
	for _, inner := range joinTypes {
		for _, outer := range joinTypes {
			t.Run(fmt.Sprint(inner, ", ", outer), func(t *testing.T) {
				orders, ordersSQL := side(t, session, "orders", 1)
				users, usersSQL := side(t, session, "users", 2)
				regions, regionsSQL := side(t, session, "regions", 3)
				orders = orders.Filter(orders.Is("status", connector.Equal, "open"))
				users = users.Filter(users.Is("id", connector.Less, int64(340)))
				pair := orders.Join(inner, users, orders.On("uid", users, "id"))
				pairSQL := fmt.Sprintf(`SELECT * FROM (SELECT * FROM %s WHERE status = 'open') o %s (SELECT * FROM %s WHERE id < 340) u ON uid = u.id`,
					ordersSQL, inner, usersSQL)
				check := func(scan sqltest.Scan, format string, args ...any) {
					t.Helper()
					want := pgtest.Query(t, url, fmt.Sprintf(format, args...))
					sqltest.WantRows(t, scan.Rows(), want...)
					sqltest.WantRows(t, scan.Keep().Rows(), make([]string, len(want))...)
				}

				check(pair.Join(outer, regions, pair.On("rid", regions, "id")),
					"SELECT * FROM (%s) p %s %s ON rid = regions.id", pairSQL, outer, regionsSQL)

				pair = pair.Filter(pair.Is("rid", connector.Distinct, int64(20)))
				pairSQL += " WHERE rid IS DISTINCT FROM 20"
				check(pair.Join(outer, regions, pair.On("rid", regions, "id")),
					"SELECT * FROM (%s) p %s %s ON rid = regions.id", pairSQL, outer, regionsSQL)
				check(regions.Join(outer, pair, regions.On("id", pair, "rid")),
					"SELECT * FROM %s %s (%s) p ON rid = regions.id", regionsSQL, outer, pairSQL)
			})
		}
	}
}

func TestSelfJoinKeepsBothSamples(t *testing.T) {
	url := pgtest.Database(t, shop)
	orders := sqltest.Table(t, begin(t, url), "orders")
	a := orders.Sample(sqltest.Bernoulli(0.5, 1))
	b := orders.Sample(connector.TableSample{UpperBound: 0.7, Seed: 2, Method: connector.System})
	sqltest.WantRows(t, a.Join(connector.LeftJoin, b, a.On("id", b, "id")).Keep(0, 3).Rows(), pgtest.Query(t, url,
		`SELECT a.id, b.id FROM orders a TABLESAMPLE BERNOULLI (50) REPEATABLE (1)
		LEFT JOIN orders b TABLESAMPLE SYSTEM (70) REPEATABLE (2) ON a.id = b.id`)...)
}

func TestGeneratedSQL(t *testing.T) {
	session := begin(t, pgtest.Database(t, shop))
	orders, users := sqltest.Table(t, session, "orders"), sqltest.Table(t, session, "users")
	open := orders.Is("status", connector.Equal, "open")
	sampled := orders.Sample(sqltest.Bernoulli(0.07, 42)).Filter(open)
	pair := sampled.Join(connector.LeftJoin, users, sampled.On("uid", users, "id"))
	const pairSQL = `(SELECT "id", "uid" FROM "public"."orders" TABLESAMPLE BERNOULLI (7) REPEATABLE (42) WHERE "status" = 'open') AS t1` +
		` LEFT JOIN "public"."users" AS t2 ON t1."uid" = t2."id"`
	for _, c := range []struct {
		scan sqltest.Scan
		want string
	}{
		{orders.Filter(open).Keep(0, 1), `SELECT "id", "uid" FROM "public"."orders" WHERE "status" = 'open'`},
		{orders.Limit(5).Keep(), `SELECT 1 FROM "public"."orders" LIMIT 5`},
		{pair.Keep(0, 5), `SELECT t1."id", t2."name" FROM ` + pairSQL},
		{
			users.Join(connector.RightJoin, pair, users.On("id", pair, "id")).Keep(2, 8),
			`SELECT t1."name", t4.c5 FROM "public"."users" AS t1 RIGHT JOIN (SELECT t2."id" AS c0, t3."name" AS c5 FROM ` +
				`(SELECT "id", "uid" FROM "public"."orders" TABLESAMPLE BERNOULLI (7) REPEATABLE (42) WHERE "status" = 'open') AS t2` +
				` LEFT JOIN "public"."users" AS t3 ON t2."uid" = t3."id") AS t4 ON t1."id" = t4.c0`,
		},
	} {
		if got := c.scan.Remote(); got != c.want {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
}

func TestJoinGetsThePlanOfHandWrittenSQL(t *testing.T) {
	url := pgtest.Database(t, shop, "ALTER TABLE users ALTER id TYPE int8, ADD PRIMARY KEY (id)", "ANALYZE")
	session := begin(t, url)
	users := sqltest.Table(t, session, "users")
	for _, percent := range []float64{0.01, 50} { // One looks up the index, and one hashes.
		orders := sqltest.Table(t, session, "orders").Sample(sqltest.Bernoulli(percent/100, 42))
		on := orders.On("uid", users, "id")
		on.Left = connector.Cast{Input: on.Left, Type: arrow.PrimitiveTypes.Int64}
		joined := orders.Join(connector.InnerJoin, users, on).Keep(0, 5)
		got := pgtest.Query(t, url, "EXPLAIN "+joined.Remote())
		want := pgtest.Query(t, url, fmt.Sprintf(
			"EXPLAIN SELECT orders.id, name FROM orders TABLESAMPLE BERNOULLI (%g) REPEATABLE (42) JOIN users t2 ON uid = t2.id", percent))
		if !slices.Equal(got, want) {
			t.Errorf("got  %q\nwant %q", got, want)
		}
	}
}

func TestJoinRefusals(t *testing.T) {
	url := pgtest.Database(t, shop)
	session := begin(t, url)
	orders, users := sqltest.Table(t, session, "orders"), sqltest.Table(t, session, "users")
	on := orders.On("uid", users, "id")
	below := on
	below.Op = connector.Less
	withCall := connector.And{Terms: []connector.Expr{on, connector.Call{Name: "luhn_ok"}}}

	inner := connector.InnerJoin
	sqltest.WantRefusal(t, orders.OfferJoin(inner, sqltest.Table(t, begin(t, url), "users"), on), "another source")
	sqltest.WantRefusal(t, orders.OfferJoin(connector.JoinType(9), users, on), "this kind of join")
	sqltest.WantRefusal(t, orders.OfferJoin(inner, users, below), "every pair of rows")
	sqltest.WantRefusal(t, orders.OfferJoin(inner, users, withCall), "PostgreSQL has no equal function")

	_, err := connector.OfferJoin(t.Context(), orders.Sample(sqltest.Bernoulli(0.1, 1)).Scan, connector.SampledJoinRequest{
		JoinRequest: connector.JoinRequest{Right: users.Scan, Condition: on},
		LeftSamples: []connector.TableSample{sqltest.Bernoulli(0.1, 2)},
	})
	sqltest.WantError(t, err, "SEED(2)", "SEED(1)")
}

func TestSampleRefusals(t *testing.T) {
	session := begin(t, pgtest.Database(t, shop, `
		CREATE VIEW recent AS SELECT * FROM orders;
		CREATE FOREIGN DATA WRAPPER nothing;
		CREATE SERVER elsewhere FOREIGN DATA WRAPPER nothing;
		CREATE TABLE split (id int) PARTITION BY LIST (id);
		CREATE FOREIGN TABLE far PARTITION OF split DEFAULT SERVER elsewhere`))
	tenth := sqltest.Bernoulli(0.1, 1)
	for _, c := range []struct {
		table  string
		sample connector.TableSample
		reason string
	}{
		{"orders", connector.TableSample{UpperBound: 0.1, WithReplacement: true}, "PostgreSQL cannot sample with replacement"},
		{"orders", connector.TableSample{LowerBound: 0.1, UpperBound: 0.2}, "lower bound"},
		{"orders", connector.TableSample{UpperBound: 1.5}, "outside 0 to 1"},
		{"recent", tenth, "a view"},
		{"far", tenth, "a foreign table"},
		{"split", tenth, "foreign partitions"},
	} {
		sqltest.WantRefusal(t, sqltest.Table(t, session, c.table).OfferSample(c.sample), c.reason)
	}
	sqltest.WantRefusal(t, sqltest.Table(t, session, "orders").Sample(tenth).OfferSample(tenth), "only a whole table")
}

func TestPushdownMovesFewerBytes(t *testing.T) {
	orders := sqltest.Table(t, begin(t, pgtest.Database(t, shop)), "orders")
	var whole connector.Meter
	if _, err := scantest.Read(t.Context(), orders, &whole); err != nil {
		t.Fatal(err)
	}
	for rows, scan := range map[int]sqltest.Scan{
		0:    orders.Sample(sqltest.Bernoulli(0, 1)),
		5:    orders.Limit(5),
		10:   orders.Filter(orders.Is("id", connector.LessOrEqual, int64(10))),
		3000: orders.Keep(0),
	} {
		var meter connector.Meter
		got, err := scantest.Read(t.Context(), scan, &meter)
		if err != nil || len(got) != rows || meter.Requests.Load() != 1 || meter.Bytes.Load() > whole.Bytes.Load()/2 {
			t.Errorf("%s: %d rows, %d requests, %d of %d bytes, error %v",
				scan.Remote(), len(got), meter.Requests.Load(), meter.Bytes.Load(), whole.Bytes.Load(), err)
		}
	}
}
