package sqlite

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/scantest"
	"github.com/scant-sql/scant/sources/internal/sqltest"
)

const shop = `
CREATE VIEW n AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3000) SELECT i FROM n;
CREATE TABLE orders (id INTEGER PRIMARY KEY, uid INTEGER, status TEXT);
INSERT INTO orders SELECT i, nullif(i * 7 % 330, 5), iif(i % 2, 'open', 'done') FROM n;
CREATE TABLE users (id INTEGER, rid INTEGER, rowid TEXT);
INSERT INTO users SELECT i, i % 45, 'same' FROM n WHERE i BETWEEN 30 AND 360;
CREATE TABLE regions (id INTEGER, name TEXT, PRIMARY KEY (name, id)) WITHOUT ROWID;
INSERT INTO regions SELECT i, 'region ' || (i % 2) FROM n WHERE i BETWEEN 5 AND 500;`

var joinTypes = []connector.JoinType{connector.InnerJoin, connector.LeftJoin, connector.RightJoin, connector.FullJoin}

// checkedJoin pushes a join, and checks it against a join of its sides, each read by itself.
func checkedJoin(t *testing.T, s connector.Session, left sqltest.Scan, leftKey string, typ connector.JoinType, right sqltest.Scan, rightKey string) sqltest.Scan {
	t.Helper()
	key := func(scan sqltest.Scan, name, row string) string {
		return strings.Split(row, "|")[scan.Column(name).Index]
	}
	nulls := func(scan sqltest.Scan) string { return strings.Repeat("|(null)", scan.Schema().NumFields())[1:] }
	var want []string
	byKey, matched := map[string][]string{}, map[string]bool{}
	for _, row := range right.Rows() {
		k := key(right, rightKey, row)
		byKey[k] = append(byKey[k], row)
	}
	for _, row := range left.Rows() {
		k := key(left, leftKey, row)
		matched[k] = k != "(null)" && len(byKey[k]) > 0
		if !typ.KeepsRight() {
			if matched[k] == (typ == connector.SemiJoin) {
				want = append(want, row)
			}
		} else if matched[k] {
			for _, other := range byKey[k] {
				want = append(want, row+"|"+other)
			}
		} else if typ == connector.LeftJoin || typ == connector.FullJoin {
			want = append(want, row+"|"+nulls(right))
		}
	}
	for k, rows := range byKey {
		for _, row := range rows {
			if (typ == connector.RightJoin || typ == connector.FullJoin) && !matched[k] {
				want = append(want, nulls(left)+"|"+row)
			}
		}
	}

	joined := left.Join(typ, right, left.On(leftKey, right, rightKey))
	var meter connector.Meter
	got, err := scantest.Read(t.Context(), joined, &meter)
	if err != nil || meter.Requests.Load() != 1 {
		t.Fatalf("%d statements, error %v", meter.Requests.Load(), err)
	}
	sqltest.WantRows(t, got, want...)
	sqltest.WantRows(t, joined.Keep().Rows(), make([]string, len(want))...)

	// Each loop nest may scan only its outermost table.
	scanning := map[int]bool{}
	for _, step := range plan(t, s, joined) {
		scanning[step.id] = strings.HasPrefix(step.detail, "CORRELATED")
		if strings.HasPrefix(step.detail, "SCAN") && scanning[step.parent] {
			t.Errorf("%s\nscans within a loop: %v", joined.Remote(), plan(t, s, joined))
		}
		if strings.HasPrefix(step.detail, "SCAN") || strings.HasPrefix(step.detail, "SEARCH") {
			scanning[step.parent] = true
		}
	}
	return joined
}

type planStep struct {
	id, parent int
	detail     string
}

func plan(t *testing.T, s connector.Session, scan sqltest.Scan) []planStep {
	t.Helper()
	var steps []planStep
	var step planStep
	err := s.(*session).forEachRow(t.Context(), "EXPLAIN QUERY PLAN "+scan.Remote(), nil,
		[]any{&step.id, &step.parent, new(int), &step.detail}, func() { steps = append(steps, step) })
	if err != nil {
		t.Fatal(err)
	}
	return steps
}

// side returns a table, sampled if seed is not 0.
func side(t *testing.T, s connector.Session, name string, seed int64) sqltest.Scan {
	if seed == 0 {
		return sqltest.Table(t, s, name)
	}
	return sqltest.Table(t, s, name).Sample(sqltest.Bernoulli(0.4, seed))
}

func TestSampledJoinEqualsJoinOfSamples(t *testing.T) {
	s := begin(t, shop)
	for _, typ := range joinTypes {
		for _, seeds := range [][2]int64{{0, 0}, {7, 0}, {0, -9}, {7, 1 << 62}} {
			t.Run(fmt.Sprint(typ, seeds), func(t *testing.T) {
				checkedJoin(t, s, side(t, s, "orders", seeds[0]), "uid", typ, side(t, s, "users", seeds[1]), "id")
				checkedJoin(t, s, side(t, s, "users", seeds[0]), "rid", typ, side(t, s, "regions", seeds[1]), "id")
				checkedJoin(t, s, side(t, s, "orders", seeds[0]), "uid", typ, side(t, s, "orders", seeds[1]), "id")
			})
		}
	}
}

func TestNestedJoinsKeepSamplesAndFiltersInPlace(t *testing.T) {
	s := begin(t, shop)
	for _, inner := range joinTypes {
		for _, outer := range joinTypes {
			t.Run(fmt.Sprint(inner, ", ", outer), func(t *testing.T) {
				orders, users, regions := side(t, s, "orders", 1), side(t, s, "users", 2), side(t, s, "regions", 3)
				orders = orders.Filter(orders.Is("status", connector.Equal, "open"))
				users = users.Filter(users.Is("id", connector.Less, int64(340)))
				pair := checkedJoin(t, s, orders, "uid", inner, users, "id")
				for _, pair := range []sqltest.Scan{pair, pair.Filter(pair.Is("rid", connector.Distinct, int64(20)))} {
					checkedJoin(t, s, pair, "rid", outer, regions, "id")
					checkedJoin(t, s, regions, "id", outer, pair, "rid")
				}
			})
		}
	}
}

func TestEveryJoinLooksUpItsKey(t *testing.T) {
	s := begin(t, shop+`
		CREATE TABLE loose (id NUMERIC, day DATE, untyped, name TEXT COLLATE NOCASE);
		INSERT INTO loose SELECT i % 40, date('2024-01-01', (i % 50) || ' days'), nullif(i % 30, 3), char(65 + i % 40) FROM n WHERE i < 100;
		CREATE VIEW recent AS SELECT id FROM orders WHERE id > 200 UNION ALL SELECT rid FROM users`)
	orders, users, loose, recent := side(t, s, "orders", 1), side(t, s, "users", 0), side(t, s, "loose", 0), side(t, s, "recent", 0)
	for _, typ := range append(joinTypes, connector.SemiJoin, connector.AntiJoin) {
		checkedJoin(t, s, users, "id", typ, orders, "uid")
		checkedJoin(t, s, orders, "uid", typ, users, "id")
		checkedJoin(t, s, users, "rid", typ, recent, "id")
		for _, key := range []string{"id", "day", "untyped", "name"} {
			checkedJoin(t, s, loose, key, typ, loose, key)
		}
	}
}

func TestTextKeysJoinByBytes(t *testing.T) {
	s := begin(t, `CREATE TABLE a (s TEXT COLLATE NOCASE); CREATE TABLE b (s TEXT COLLATE RTRIM);
		INSERT INTO a VALUES ('red'), ('Blue'), (NULL); INSERT INTO b VALUES ('red'), ('RED'), ('red '), ('blue'), (NULL)`)
	for _, typ := range joinTypes {
		checkedJoin(t, s, side(t, s, "a", 0), "s", typ, side(t, s, "b", 0), "s")
	}
}

func TestSamplesAreFairAndRepeatable(t *testing.T) {
	s := begin(t, shop)
	for _, name := range []string{"orders", "users", "regions"} {
		all, sample := side(t, s, name, 0).Rows(), side(t, s, name, 1).Rows()
		sqltest.WantRows(t, side(t, s, name, 1).Rows(), sample...)
		sqltest.WantRows(t, side(t, s, name, 0).Sample(sqltest.Bernoulli(1, 1)).Rows(), all...)
		sqltest.WantRows(t, side(t, s, name, 0).Sample(sqltest.Bernoulli(0, 1)).Rows())

		both := slices.DeleteFunc(side(t, s, name, 2).Rows(), func(row string) bool { return !slices.Contains(sample, row) })
		for fraction, rows := range map[float64][]string{0.4: sample, 0.4 * 0.4: both} {
			mean := fraction * float64(len(all))
			if math.Abs(float64(len(rows))-mean) > 4*math.Sqrt(mean*(1-fraction)) {
				t.Errorf("%s: %d rows where %g are expected", name, len(rows), mean)
			}
		}
	}
}

func TestGeneratedSQL(t *testing.T) {
	s := begin(t, shop)
	orders, users := side(t, s, "orders", 7), side(t, s, "users", 8)
	orders = orders.Filter(orders.Is("status", connector.Equal, "open"))
	got := orders.Join(connector.RightJoin, users, orders.On("id", users, "id")).Limit(3).Keep(1, 4).Remote()
	want := `SELECT t2."uid", t1."rid" FROM (SELECT "id", "rid" FROM "main"."users" WHERE draw(8, _rowid_) < 0.4) AS t1 LEFT JOIN ` +
		`(SELECT "id", "uid" FROM "main"."orders" WHERE draw(7, rowid) < 0.4 AND "status" = 'open') AS t2 ON t1."id" = t2."id" LIMIT 3`
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestRefusals(t *testing.T) {
	s := begin(t, shop+`CREATE VIRTUAL TABLE notes USING fts4(body); CREATE TABLE hidden (rowid, _rowid_, OID);
		CREATE VIEW recent AS SELECT id FROM orders`)
	orders, recent, hidden := side(t, s, "orders", 0), side(t, s, "recent", 0), side(t, s, "hidden", 0)
	tenth := sqltest.Bernoulli(0.1, 1)
	for reason, answer := range map[string]connector.Answer{
		"ask for a bernoulli sample":            orders.OfferSample(connector.TableSample{UpperBound: 0.1, Method: connector.System}),
		"SQLite cannot sample with replacement": orders.OfferSample(connector.TableSample{UpperBound: 0.1, WithReplacement: true}),
		"lower bound":                           orders.OfferSample(connector.TableSample{LowerBound: 0.1, UpperBound: 0.2}),
		"sample a view":                         recent.OfferSample(tenth),
		"sample a virtual table":                side(t, s, "notes", 0).OfferSample(tenth),
		"hide rowid":                            hidden.OfferSample(tenth),
	} {
		sqltest.WantRefusal(t, answer, reason)
	}
}

func BenchmarkSampledJoin(b *testing.B) {
	s := begin(b, `CREATE TABLE orders (id INTEGER PRIMARY KEY, uid INTEGER); CREATE TABLE users (id INTEGER, name TEXT);
		WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 500000) INSERT INTO orders SELECT i, i % 50000 FROM n;
		INSERT INTO users SELECT id, 'user ' || id FROM orders WHERE id <= 50000`)
	orders, users := sqltest.Table(b, s, "orders"), sqltest.Table(b, s, "users")
	sampled := orders.Sample(sqltest.Bernoulli(0.1, 1))
	for name, scan := range map[string]sqltest.Scan{
		"whole table": orders,
		"sample":      sampled,
		"join":        sampled.Join(connector.InnerJoin, users.Sample(sqltest.Bernoulli(0.5, 2)), orders.On("uid", users, "id")),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				scan.Rows()
			}
		})
	}
}
