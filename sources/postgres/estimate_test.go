package postgres_test

import (
	"strconv"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/pgtest"
	"github.com/scant-sql/scant/sources/internal/sqltest"
)

const salesAndStock = `
CREATE TABLE stock (part int, shop int, PRIMARY KEY (part, shop)) WITH (autovacuum_enabled = off);
INSERT INTO stock SELECT i / 10, i % 10 FROM generate_series(0, 1999) i;
CREATE TABLE sales (id int, basket int, part int, shop int, state text, day date, price numeric(6, 2), coupon int)
	WITH (autovacuum_enabled = off);
INSERT INTO sales SELECT i, i / 4, i * 7 % 200, i / 7 % 10, CASE WHEN i % 20 = 0 THEN 'open' ELSE 'done' END,
	DATE '2020-01-01' + i % 1000, i / 100.0, CASE WHEN i % 100 = 0 THEN i / 100 % 5 END FROM generate_series(1, 20000) i`

// wantEstimate compares a scan's estimate with the true count of its rows.
func wantEstimate(t *testing.T, url string, scan sqltest.Scan, factor float64) {
	t.Helper()
	want, err := strconv.ParseFloat(pgtest.Query(t, url, "SELECT count(*) FROM ("+scan.Keep().Remote()+") rows")[0], 64)
	if got := float64(scan.Describe().EstimatedRows); err != nil || got > want*factor || got < want/factor {
		t.Errorf("the estimate is %.0f, and the count %.0f, of %s; error %v", got, want, scan.Remote(), err)
	}
}

func TestFilterEstimates(t *testing.T) {
	url := pgtest.Database(t, salesAndStock, "ANALYZE")
	sales := sqltest.Table(t, begin(t, url+"&DateStyle=German"), "sales")
	const january2021 = arrow.Date32(18628)
	for _, filter := range []connector.Expr{
		sales.Is("state", connector.Equal, "open"),
		sales.Is("state", connector.NotEqual, "done"),
		sales.Is("basket", connector.Equal, int64(77)),
		sales.Is("price", connector.Greater, decimal128.FromI64(19000)),
		sales.Matches("state", connector.StartsWith, "op"),
		connector.Not{Input: connector.IsNull{Input: sales.Column("coupon")}},
		connector.Or{Terms: []connector.Expr{sales.Is("shop", connector.Equal, int64(1)), sales.Is("id", connector.Less, int64(500))}},
		connector.And{Terms: []connector.Expr{
			sales.Is("day", connector.GreaterOrEqual, january2021), sales.Is("day", connector.Less, january2021+31),
		}},
	} {
		wantEstimate(t, url, sales.Filter(filter), 1.2)
	}
}

func TestJoinEstimates(t *testing.T) {
	for _, c := range []struct {
		name, setUp string
		factor      float64
		probes      bool
	}{{"analysed", "ANALYZE", 1.5, false}, {"never analysed", "SELECT", 4, true}} {
		t.Run(c.name, func(t *testing.T) {
			url := pgtest.Database(t, salesAndStock, c.setUp)
			session := begin(t, url)
			sales, stock := sqltest.Table(t, session, "sales"), sqltest.Table(t, session, "stock")
			onKey := connector.And{Terms: []connector.Expr{sales.On("part", stock, "part"), sales.On("shop", stock, "shop")}}
			for _, typ := range []connector.JoinType{connector.InnerJoin, connector.LeftJoin, connector.FullJoin, connector.SemiJoin} {
				if got, most := sales.Join(typ, stock, onKey).Describe().EstimatedRows, sales.Describe().EstimatedRows; got != most {
					t.Errorf("%s on a key makes %d rows of %d", typ, got, most)
				}
			}
			wantEstimate(t, url, sales.Join(connector.SemiJoin, sales, sales.On("shop", sales, "shop")), c.factor)
			sqltest.WantRows(t, pgtest.Statements(t, url))

			for _, key := range []string{"id", "basket", "day", "part", "coupon"} {
				wantEstimate(t, url, sales.Join(connector.InnerJoin, sales, sales.On(key, sales, key)), c.factor)
			}
			wantEstimate(t, url, sales.Join(connector.InnerJoin, stock, sales.On("shop", stock, "shop")), c.factor)
			if sent := pgtest.Statements(t, url); len(sent) > 0 != c.probes {
				t.Errorf("planning sent %q", sent)
			}
		})
	}
}
