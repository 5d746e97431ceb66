package scant_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/scant-sql/scant/connector"
)

// moved runs a query and returns how many rows its sources sent.
func (c client) moved(query string) (rows int64) {
	c.t.Helper()
	for _, scan := range c.explain(query, true).Scans {
		rows += scan.Rows
	}
	return rows
}

// wantMoved checks that the sources sent no more rows than given.
func (c client) wantMoved(query string, most int64) {
	c.t.Helper()
	if rows := c.moved(query); rows > most {
		c.t.Errorf("%s moved %d rows, want at most %d:\n%s", query, rows, most, c.explain(query, true))
	}
}

func TestWholeQueriesRunInTheDatabase(t *testing.T) {
	eachDatabase(t, shop, func(t *testing.T, c client) {
		c.exec(shop...)
		for query, plan := range map[string]string{
			"SELECT count(*), count(uid), sum(id), min(status), max(amount), avg(uid) FROM src.orders":    "PushedAggregates: [count(*), count(uid), sum(id), ",
			"SELECT count(*), sum(id), max(status) FROM src.orders WHERE id < 0":                          "PushedAggregates",
			"SELECT status, count(DISTINCT uid), sum(DISTINCT uid) FROM src.orders GROUP BY status":       "count(DISTINCT uid)",
			"SELECT uid % 3 AS k, sum(id * 2 + uid) FROM src.orders GROUP BY k":                           "PushedGroupByExpressions: [uid % 3]",
			"SELECT count(*) FILTER (uid > 99), bool_or(id = 7), count_if(uid < 50) FROM src.orders":      "PushedAggregates",
			"SELECT sum(id) // 7, typeof(sum(id)), sum(id) * 1.5, -sum(id) % 9 FROM src.orders":           "PushedAggregates: [sum(id)]",
			"SELECT uid FROM src.orders GROUP BY uid HAVING sum(id) > 24000 AND count(*) > 14":            "PushedHaving",
			"SELECT uid IN (21, 25) AS k, count(*) FROM src.orders GROUP BY k":                            "PushedGroupByExpressions: [uid IN (21, 25)]",
			"SELECT count(*), sum(id) FROM src.users UNION ALL SELECT sum(id), avg(id) FROM src.orders":   "PushedAggregates: [count(*), sum(id)]",
			"SELECT DISTINCT status, uid > 100 FROM src.orders":                                           "PushedGroupByExpressions",
			"SELECT n, count(*) FROM (SELECT count(*) AS n FROM src.orders GROUP BY uid) GROUP BY n":      "PushedAggregates",
			"SELECT uid, sum(id) AS s FROM src.orders GROUP BY uid ORDER BY s DESC, uid LIMIT 3 OFFSET 1": "PushedOffset: OFFSET 1",
			"SELECT id FROM src.orders ORDER BY status DESC NULLS FIRST, uid - id, id LIMIT 5":            "PushedTopN",
			"SELECT id FROM src.orders ORDER BY id OFFSET 2995":                                           "PushedOffset: OFFSET 2995",
			"SELECT sum(id) FROM (SELECT id FROM src.orders ORDER BY uid, id LIMIT 20 OFFSET 3)":          "PushedAggregates",

			"SELECT u.city, avg(o.id) FROM src.orders o JOIN src.users u ON o.uid = u.id GROUP BY u.city":                                     "PushedAggregates",
			"SELECT name, n FROM src.users JOIN (SELECT uid, count(*) + 1 AS n FROM src.orders GROUP BY uid) ON id = uid WHERE city = 1":      "PushedJoins",
			"SELECT u.id, o.one FROM src.users u LEFT JOIN (SELECT uid, coalesce(amount, 1) AS one FROM src.orders) o ON o.uid = u.id":        "PushedJoins",
			"SELECT name FROM src.users JOIN (SELECT uid FROM src.orders ORDER BY id DESC LIMIT 4) ON id = uid":                               "PushedJoins",
			"SELECT id FROM src.orders WHERE uid IN (SELECT id FROM src.users WHERE city = 2)":                                                "PushedJoins: SEMI JOIN",
			"SELECT id FROM src.users u WHERE city = 2 AND EXISTS (FROM src.orders o WHERE o.uid = u.id AND o.amount > 99)":                   "PushedJoins: SEMI JOIN",
			"SELECT id FROM src.users u WHERE city = 2 AND EXISTS (FROM src.orders o WHERE o.uid = u.id AND o.id > u.id * 20)":                "PushedJoins: SEMI JOIN",
			"SELECT id FROM src.orders o WHERE NOT EXISTS (FROM src.users u WHERE o.uid = u.id)":                                              "PushedJoins: ANTI JOIN",
			"SELECT id FROM src.orders o WHERE id < 500 AND NOT EXISTS (FROM src.users u WHERE o.uid = u.id AND u.city > 1)":                  "PushedJoins: ANTI JOIN",
			"SELECT id FROM src.orders o WHERE id < 500 AND NOT EXISTS (FROM src.users u WHERE o.uid = u.id AND u.name < o.status)":           "PushedJoins: ANTI JOIN",
			"SELECT id FROM src.orders o WHERE id < 99 AND NOT EXISTS (FROM src.users u JOIN src.cities c ON city = c.id WHERE o.uid = u.id)": "PushedJoins: ANTI JOIN",
			"SELECT id FROM src.users WHERE id > (SELECT max(uid) - 20 FROM src.orders)":                                                      "PushedJoins",
		} {
			c.wantAnswer(query, native(query))
			c.wantPlan(query, plan)
			c.wantMoved(query, int64(len(c.rows(query))))
		}
	})
}

func TestAggregatesComposeWithSamples(t *testing.T) {
	eachDatabase(t, shop, func(t *testing.T, c client) {
		const sample = "src.orders o TABLESAMPLE 20% (bernoulli, 7)"
		c.exec("CREATE TABLE drawn (id BIGINT, uid BIGINT)")
		var values []string
		for _, row := range c.rows("SELECT id, coalesce(uid, -1) FROM " + sample) {
			values = append(values, "("+strings.ReplaceAll(row, "|", ", nullif(")+", -1))")
		}
		c.exec("INSERT INTO drawn VALUES " + strings.Join(values, ", "))
		for _, query := range []string{
			"SELECT u.city, count(*), sum(o.id) FROM %s JOIN src.users u ON o.uid = u.id GROUP BY 1 HAVING count(*) > 3",
			"SELECT id FROM src.users WHERE id IN (SELECT uid FROM %s)",
			"SELECT o.id FROM %s WHERE NOT EXISTS (FROM src.users u WHERE u.id = o.uid)",
			"SELECT o.id FROM %s ORDER BY o.id DESC LIMIT 5 OFFSET 2",
		} {
			pushed := fmt.Sprintf(query, sample)
			want := c.reference(fmt.Sprintf(query, "drawn o"))
			wantRows(t, pushed, sorted(c.rows(pushed)), sorted(want))
			c.wantMoved(pushed, int64(len(want)))
		}
	})
}

func TestWhatCannotBeGroupedRemotelySaysWhy(t *testing.T) {
	c := open(t, sources{"src": sqliteSource(t, shop...)})
	c.exec(shop...)
	for query, reason := range map[string]string{
		"SELECT median(id) FROM src.orders":                                           "aggregate: sources are offered only count, sum, min, max and avg, not median",
		"SELECT count(*) FROM src.orders WHERE hash(id) % 2 = 0":                      "aggregate: a filter still runs after the scan",
		"SELECT count(*) FROM src.orders GROUP BY md5(status)":                        "aggregate: it uses md5(status), which sources are not asked to compute",
		"SELECT status, uid, count(*) FROM src.orders GROUP BY ROLLUP (1, 2)":         "aggregate: sources are not offered ROLLUP, CUBE or GROUPING SETS",
		"SELECT DISTINCT ON (uid) uid, id FROM src.orders ORDER BY uid, id":           "distinct: sources are offered DISTINCT only on all the columns",
		"SELECT id FROM src.users WHERE id NOT IN (SELECT uid FROM src.orders)":       "join: its subquery gives each row true, false or NULL, as NOT IN does",
		"SELECT count(*) FROM src.orders GROUP BY status COLLATE nocase":              "aggregate: sources are not offered collations",
		"SELECT id FROM src.orders WHERE hash(id) > 9 ORDER BY id OFFSET 2990":        "offset 2990: a filter still runs after the scan",
		"SELECT count(*) > 0 FROM (SELECT random() AS r FROM src.orders) WHERE r < 2": "it uses random(), which sources are not asked to compute",
	} {
		c.wantAnswer(query, native(query))
		c.wantPlan(query, reason, "!PushedAggregates")
	}
}

func TestSettingsThatChangeAMeaningKeepItLocal(t *testing.T) {
	source, _ := postgresSource(t, append(shop, "CREATE TABLE events AS SELECT '2024-03-01 02:00+00'::timestamptz AS t")...)
	c := open(t, sources{"src": source})
	for _, test := range []struct{ setting, query, reason string }{
		{"TimeZone = 'America/New_York'", "SELECT count(*) FROM src.events GROUP BY t::DATE HAVING t::DATE = '2024-03-01'", "time zone"},
		{"TimeZone = 'Asia/Kolkata'", "SELECT count(*) FROM src.events WHERE hour(t) = 2", "time zone"},
		{"error_on_division_by_zero = false", "SELECT id FROM src.users WHERE id % (id - 300) = 7", "dividing by zero"},
		{"default_collation = 'nocase'", "SELECT id FROM src.cities WHERE contains(name, 'Os')", "default collation"},
	} {
		c.wantPlan(test.query, "!"+test.reason)
		c.exec("SET " + test.setting)
		c.wantAnswer(test.query, test.query)
		c.wantPlan(test.query, test.reason)
		c.exec("RESET "+strings.Fields(test.setting)[0], "SET TimeZone = 'UTC'")
	}
}

func TestLimitsPassThroughUnionsAndOuterJoins(t *testing.T) {
	c := open(t, sources{"src": sqliteSource(t, shop...), "other": sqliteSource(t, shop...)})
	for _, test := range []struct {
		query, order string
		moved        int64
	}{
		{"SELECT id, status FROM src.orders UNION ALL SELECT id + 5000, name FROM other.users", "", 14},
		{"SELECT id, status FROM src.orders UNION ALL SELECT -id, name FROM other.users", "ORDER BY id", 14},
		{"SELECT o.id, u.name FROM src.orders o LEFT JOIN other.users u ON o.uid = u.id", "", 207},
		{"SELECT u.id, o.id FROM src.orders o RIGHT JOIN other.users u ON o.id = u.id", "ORDER BY u.id DESC", 14},
	} {
		query := test.query + " " + test.order + " LIMIT 5 OFFSET 2"
		if test.order != "" {
			c.wantAnswer(query, query)
		}
		wantSubset(t, c.rows(query), c.reference(test.query), 5)
		c.wantMoved(query, test.moved)
	}
	// Each of these drops, adds or orders rows by the other side, so no side can stop early.
	for _, query := range []string{
		"SELECT o.id FROM src.orders o JOIN other.users u ON o.uid = u.id AND u.city = 5 ORDER BY o.id LIMIT 5",
		"SELECT o.id FROM src.orders o FULL JOIN other.users u ON o.uid = u.id ORDER BY o.id NULLS FIRST LIMIT 5",
		"SELECT o.id FROM src.orders o LEFT JOIN other.users u ON o.uid = u.id ORDER BY u.name, o.id LIMIT 5",
		"SELECT o.id FROM src.orders o LEFT JOIN other.users u ON o.uid = u.id WHERE u.id IS NULL ORDER BY o.id LIMIT 5",
		"SELECT uid FROM src.orders UNION SELECT id FROM other.users ORDER BY 1 DESC LIMIT 5",
	} {
		c.wantAnswer(query, query)
		c.wantPlan(query, "!PushedTopN", "!PushedLimit")
	}
}

// countingScan counts each of its partitions by itself.
type countingScan struct{ *fakeScan }

func (s countingScan) PushAggregate(_ context.Context, req connector.AggregateRequest) (connector.Answer, error) {
	var fields []arrow.Field
	for _, call := range req.Aggregates {
		fields = append(fields, arrow.Field{Name: string(call.Func), Type: call.Type, Nullable: true})
	}
	schema := arrow.NewSchema(fields, nil)
	return connector.Accept(&fakeScan{schema: schema, partitions: s.partitions, read: func(_ context.Context, partition int, yield func(arrow.RecordBatch, error) bool) {
		first := 100 * partition
		row := fmt.Sprintf(`[{"count": 100, "sum": "%d", "max": %d, "avg": 0}]`, 100*first+4950, first+99)
		batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(row))
		yield(batch, err)
	}}), nil
}

func TestPartialAggregatesAreCombined(t *testing.T) {
	const query = "SELECT count(*), sum(n) // 7, max(n) FROM src.t"
	for _, partitions := range []int{0, 3} {
		table := numbers(partitions, 1, new(atomic.Int64))
		c := open(t, sources{"src": oneTable{countingScan{table}}})
		c.wantAnswer(query, query)
		c.wantPlan(query, "PushedAggregates: [count(*), sum(n), max(n)], in parts")
		c.wantMoved(query, int64(partitions))
		c.wantError("SELECT avg(n) FROM src.t", `source "src"`, "avg(n) in parts")
	}
}

func TestOnlyASourceWithHistoryTakesAt(t *testing.T) {
	c := open(t, sources{"src": sqliteSource(t, shop...)})
	c.wantError("FROM src.users u AT (VERSION => 1)", `source "src"`, "keep no history")
	c.wantError("FROM src.users AT (TIMESTAMP => NULL)", "not NULL")
}

func TestEachPushdownCanBeTurnedOff(t *testing.T) {
	c := open(t, sources{"src": sqliteSource(t, shop...), "other": sqliteSource(t, shop...)})
	for rule, test := range map[string]struct{ query, pushed string }{
		"sample":         {"SELECT count(*) > 0 FROM src.orders TABLESAMPLE 50% (bernoulli, 1)", "PushedSample"},
		"filter":         {"FROM src.users WHERE id = 3", "PushedFilters"},
		"join":           {"FROM src.users u JOIN src.cities c ON c.id = u.city", "PushedJoins"},
		"aggregate":      {"SELECT max(id) FROM src.users", "PushedAggregates"},
		"limit":          {"SELECT 1 FROM src.users LIMIT 3", "PushedLimit"},
		"topn":           {"FROM src.users ORDER BY id LIMIT 3", "PushedTopN"},
		"offset":         {"FROM src.users ORDER BY id LIMIT 3 OFFSET 4", "PushedOffset"},
		"runtime_filter": {"FROM range(3) r(k) JOIN src.orders ON id = k", "RuntimeFilter: "},
		"columns":        {"SELECT id FROM src.cities", "struct<id:bigint>"},
	} {
		c.exec("SET disabled_pushdowns = 'other." + rule + "'")
		c.wantPlan(test.query, test.pushed, "!turns it off")
		for _, value := range []string{rule, "other.join, SRC." + rule} {
			c.exec("SET disabled_pushdowns = '" + value + "'")
			c.wantPlan(test.query, "!"+test.pushed, "disabled_pushdowns turns it off")
			c.wantAnswer(test.query, test.query)
		}
	}
	c.wantError("SET disabled_pushdowns = 'joins'", "runtime_filter", `not "joins"`)
	c.wantError("SET disabled_pushdowns = 'pg.join'", `no source is attached as "pg"`)
}

func TestAPlainTimestampIsComparedWithNowRemotely(t *testing.T) {
	c := open(t, sources{"src": sqliteSource(t, "CREATE TABLE events (t DATETIME)", "INSERT INTO events VALUES ('2001-01-01 00:00:00'), ('9001-01-01 00:00:00')")})
	const query = "FROM src.events WHERE t > now() - INTERVAL 30 DAY"
	c.wantAnswer(query, query)
	c.wantMoved(query, 1)
}

func TestPostgresGroupsALargeSideOfAJoinOnce(t *testing.T) {
	source, url := postgresSource(t, append(shop, "ANALYZE", "UPDATE pg_class SET reltuples = 1e6 WHERE relname = 'orders'")...)
	c, received := open(t, sources{"src": source}), reads(t, url)
	const query = "SELECT name, n FROM src.users JOIN (SELECT uid, count(*) AS n FROM src.orders GROUP BY uid) ON id = uid"
	c.wantAnswer(query, query)
	if sent := received(); !strings.Contains(sent[len(sent)-1], `GROUP BY "uid" LIMIT 9223372036854775807)`) {
		t.Errorf("PostgreSQL received %q", sent)
	}
}
