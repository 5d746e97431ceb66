package scant_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/pgtest"
)

// sampledJoins yields every join type with its left, right and both sides sampled.
func sampledJoins(test func(join, left, right string)) {
	const first, second = "TABLESAMPLE BERNOULLI (40) REPEATABLE (7)", "TABLESAMPLE BERNOULLI (60) REPEATABLE (8)"
	for _, join := range []string{"INNER JOIN", "LEFT JOIN", "RIGHT JOIN"} {
		test(join, first, "")
		test(join, "", second)
		test(join, first, second)
	}
}

// reads returns the statements by which the database was read since the last call.
func reads(t *testing.T, url string) func() []string {
	seen := 0
	return func() []string {
		var reads []string
		for _, statement := range pgtest.Statements(t, url) {
			if strings.HasPrefix(statement, "COPY (") {
				reads = append(reads, statement)
			}
		}
		reads, seen = reads[seen:], len(reads)
		return reads
	}
}

func TestSampledJoinEqualsHandWrittenPostgres(t *testing.T) {
	source, url := postgresSource(t, shop...)
	c, received := open(t, sources{"src": source}), reads(t, url)
	check := func(query string) {
		t.Helper()
		got := c.rows(query)
		wantRows(t, query, sorted(got), sorted(pgtest.Query(t, url, strings.ReplaceAll(query, "src.", ""))))
		sent := received()
		if len(got) == 0 || len(sent) != 1 || strings.Count(sent[0], "TABLESAMPLE") != strings.Count(query, "TABLESAMPLE") {
			t.Errorf("%s gave %d rows, and PostgreSQL received %q", query, len(got), sent)
		}
	}
	sampledJoins(func(join, left, right string) {
		check(fmt.Sprintf("SELECT o.id, u.name FROM src.orders o %s %s src.users u %s ON o.uid = u.id AND u.city <> 3 WHERE o.id IS DISTINCT FROM 5", left, join, right))
		check(fmt.Sprintf(`SELECT o.id, u.id, c.name FROM src.orders o %s %[2]s src.users u %s ON o.uid = u.id
			%[2]s src.cities c TABLESAMPLE BERNOULLI (90) REPEATABLE (1) ON u.city = c.id`, left, join, right))
	})
	check("SELECT a.id, b.id FROM src.users a TABLESAMPLE BERNOULLI (50) REPEATABLE (1) JOIN src.users b TABLESAMPLE BERNOULLI (50) REPEATABLE (2) ON a.name = b.name")

	c.rows("SELECT o.id FROM src.orders o TABLESAMPLE 50% (system, 3) JOIN src.users u ON o.uid = u.id")
	if sent := received(); len(sent) != 1 || !strings.Contains(sent[0], "TABLESAMPLE SYSTEM (50) REPEATABLE (3)") {
		t.Errorf("PostgreSQL received %q", sent)
	}
}

func TestSampledJoinEqualsJoinOfItsSamples(t *testing.T) {
	eachDatabase(t, shop, func(t *testing.T, c client) {
		sampledJoins(func(join, left, right string) {
			query := fmt.Sprintf("SELECT o.id, u.name FROM src.orders o %s %s src.users u %s ON o.uid = u.id", left, join, right)
			apart := fmt.Sprintf(`WITH o AS MATERIALIZED (FROM src.orders %s), u AS MATERIALIZED (FROM src.users %s)
				SELECT o.id, u.name FROM o %s u ON o.uid = u.id`, left, right, join)
			c.wantPlan(query, "PushedJoins: "+join, "PushedSample", "!NotPushed")
			c.wantPlan(apart, "!PushedJoins")
			rows := c.rows(query)
			wantRows(t, query, sorted(rows), sorted(c.rows(apart)))
			if scans := c.explain(query, true).Scans; len(scans) != 1 || scans[0].Rows != int64(len(rows)) {
				t.Errorf("%s: the source sent %+v for %d rows", query, scans, len(rows))
			}
		})
	})
}

func TestARefusedSampleRunsLocallyAndSoDoesItsJoin(t *testing.T) {
	setup := append(slices.Clone(shop), "CREATE VIEW all_orders AS SELECT * FROM orders")
	eachDatabase(t, setup, func(t *testing.T, c client) {
		for sample, reason := range map[string]string{
			"table_sample('src.orders', fraction := 0.5, replacement := true, seed := 7) o": "replacement",
			"table_sample('src.orders', fraction := 0.5, lower := 0.2, seed := 7) o":        "lower bound",
			"src.all_orders o TABLESAMPLE 50% (bernoulli, 7)":                               "view",
		} {
			query := "SELECT o.id, o.status, u.name FROM " + sample + " LEFT JOIN src.users u ON o.uid = u.id WHERE o.id > 1000 LIMIT 5000"
			c.wantPlan(query, reason, "NotPushed: sample", "NotPushed: join", "NotPushed: filter id > 1000: a sample still runs after the scan",
				"!PushedSample", "!PushedJoins", "!PushedFilters", "!PushedLimit")
			rows := c.rows(query)
			if len(rows) < 850 || len(rows) > 1150 {
				t.Errorf("%s: %d rows are not about half of 2000", sample, len(rows))
			}
			wantRows(t, query, sorted(rows), sorted(c.reference(query)))
		}
	})
}

// plainScan is a real SQL scan that offers only the plain join method.
type plainScan struct {
	connector.Scan
	samples []connector.TableSample
	asked   *int
}

func (s plainScan) PushSample(ctx context.Context, sample connector.TableSample) (connector.Answer, error) {
	answer, err := s.Scan.(connector.SamplePusher).PushSample(ctx, sample)
	return connector.Accept(plainScan{answer.Scan, []connector.TableSample{sample}, s.asked}), err
}

func (s plainScan) PushJoin(ctx context.Context, req connector.JoinRequest) (connector.Answer, error) {
	*s.asked++
	right := req.Right.(plainScan)
	req.Right = right.Scan
	return connector.OfferJoin(ctx, s.Scan, connector.SampledJoinRequest{JoinRequest: req, LeftSamples: s.samples, RightSamples: right.samples})
}

func TestPlainJoinMethodIsAskedOnlyWithoutARealSample(t *testing.T) {
	asked := 0
	plain := wrapped{sqliteSource(t, shop...), func(scan connector.Scan) connector.Scan { return plainScan{Scan: scan, asked: &asked} }}
	c := open(t, sources{"plain": plain, "src": sqliteSource(t, shop...)})
	const noOp, some = "TABLESAMPLE 100% (bernoulli, 1)", "TABLESAMPLE 30% (bernoulli, 1)"
	for _, test := range []struct {
		left, right string
		asked       int
	}{{"", "", 1}, {noOp, "", 1}, {"", noOp, 1}, {noOp, noOp, 1}, {some, "", 0}, {"", some, 0}, {some, some, 0}, {noOp, some, 0}} {
		query := fmt.Sprintf("SELECT o.id, u.name FROM plain.orders o %s JOIN plain.users u %s ON o.uid = u.id", test.left, test.right)
		asked = 0
		rows := c.rows(query)
		if asked != test.asked {
			t.Errorf("%s: the join was offered %d times, want %d", query, asked, test.asked)
		}
		wantRows(t, query, sorted(rows), sorted(c.rows(strings.ReplaceAll(query, "plain.", "src."))))
		if test.asked == 1 {
			c.wantPlan(query, "PushedJoins")
		} else {
			c.wantPlan(query, "NotPushed: join: the source cannot keep a sample inside a join", "PushedSample: BERNOULLI 30% SEED(1)", "!NotPushed: sample")
		}
	}
}

// recordingScan is a real SQL scan that notes the samples of each join that it is offered.
type recordingScan struct {
	connector.Scan
	offers *[]string
}

func (s recordingScan) PushSample(ctx context.Context, sample connector.TableSample) (connector.Answer, error) {
	answer, err := s.Scan.(connector.SamplePusher).PushSample(ctx, sample)
	return connector.Accept(recordingScan{answer.Scan, s.offers}), err
}

func (s recordingScan) PushSampledJoin(ctx context.Context, req connector.SampledJoinRequest) (connector.Answer, error) {
	*s.offers = append(*s.offers, fmt.Sprint(req.LeftSamples, req.Type, req.RightSamples))
	req.Right = req.Right.(recordingScan).Scan
	answer, err := connector.OfferJoin(ctx, s.Scan, req)
	return connector.Accept(recordingScan{answer.Scan, s.offers}), err
}

func TestSampleAwareJoinReceivesEachSidesSamples(t *testing.T) {
	var offers []string
	source := wrapped{sqliteSource(t, shop...), func(scan connector.Scan) connector.Scan { return recordingScan{scan, &offers} }}
	open(t, sources{"src": source}).rows(`FROM src.users u TABLESAMPLE 10% (bernoulli, 1)
		LEFT JOIN table_sample('src.orders', fraction := 0.07, seed := 2) o ON o.uid = u.id
		LEFT JOIN src.cities c ON c.id = o.uid`)
	wantRows(t, "offers", offers, []string{
		"[BERNOULLI 10% SEED(1)] LEFT JOIN [BERNOULLI 7% SEED(2)]",
		"[BERNOULLI 10% SEED(1) BERNOULLI 7% SEED(2)] LEFT JOIN []",
	})
}
