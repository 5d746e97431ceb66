package scant_test

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/scant-sql/scant"
	"github.com/scant-sql/scant/connector"
	examplepaimon "github.com/scant-sql/scant/examples/paimon"
	"github.com/scant-sql/scant/examples/rest"
	"github.com/scant-sql/scant/internal/scantest"
	"github.com/scant-sql/scant/sources/paimon"
	"github.com/scant-sql/scant/sources/python"
)

func TestLimitReachesPostgres(t *testing.T) {
	source, url := postgresSource(t, shop...)
	c, received := open(t, sources{"src": source}), reads(t, url)
	for _, test := range []struct {
		query, limit, sent string
		rows               int
	}{
		{"SELECT id + 1 FROM src.orders", "LIMIT 5", `SELECT "id" FROM "public"."orders" LIMIT 5`, 5},
		{"SELECT id FROM src.orders WHERE uid > 99", "LIMIT 5 OFFSET 3", `SELECT "id" FROM "public"."orders" WHERE "uid" > 99 LIMIT 5 OFFSET 3`, 5},
		{"SELECT id FROM src.orders WHERE uid > 99 AND hash(id) % 50 = 0", "LIMIT 5", `SELECT "id" FROM "public"."orders" WHERE "uid" > 99`, 5},
		{"SELECT id FROM src.orders", "LIMIT 0", "", 0},
	} {
		all := c.reference(test.query)
		received()
		wantSubset(t, c.rows(test.query+" "+test.limit), all, test.rows)
		if sent := strings.Join(received(), "; "); test.sent == "" && sent != "" || test.sent != "" && !strings.HasPrefix(sent, "COPY ("+test.sent+")") {
			t.Errorf("%s %s: PostgreSQL received %q, want %q", test.query, test.limit, sent, test.sent)
		}
	}
}

func TestLimitReachesPython(t *testing.T) {
	t.Setenv("SCANT_PYTHON", scantest.Python(t))
	api := new(rest.API)
	server := httptest.NewServer(api)
	defer server.Close()
	c := open(t, sources{"py": python.New(scantest.Root("examples", "rest", "rest.py"))})
	table := fmt.Sprintf("SELECT rest.id, category FROM py.rest(url := '%s')", server.URL)

	for _, test := range []struct {
		where, limit, plan string
		rows               int
		served             rest.Served
	}{
		{"", "LIMIT 5", "PushedLimit: LIMIT 5", 5, rest.Served{Requests: 1, Rows: 5}},
		{"", "LIMIT 5 OFFSET 10", "PushedLimit: LIMIT 15", 5, rest.Served{Requests: 1, Rows: 15}},
		{"", "LIMIT 150", "PushedLimit: LIMIT 150", 150, rest.Served{Requests: 2, Rows: 150}},
		{"WHERE category = 'books'", "LIMIT 5", "PushedFilters: [category = 'books']", 5, rest.Served{Requests: 1, Rows: 5}},
		{"WHERE id % 3 = 0", "LIMIT 5", "NotPushed: limit 5: a filter still runs after the scan", 5, rest.Served{Requests: 1, Rows: rest.PageSize}},
		{"", "LIMIT 0", "!Scan", 0, rest.Served{}},
	} {
		all := c.reference(table + test.where)
		if served := api.TakeServed(); served.Requests != rest.Pages {
			t.Errorf("the whole table took %d requests", served.Requests)
		}
		query := table + test.where + " " + test.limit
		c.wantPlan(query, test.plan)
		wantSubset(t, c.rows(query), all, test.rows)
		if served := api.TakeServed(); served.Requests != test.served.Requests || served.Rows != test.served.Rows {
			t.Errorf("%s: the API served %+v, want %+v", query, served, test.served)
		}
	}
}

func TestLimitStopsAPaimonMerge(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, examplepaimon.Files); err != nil {
		t.Fatal(err)
	}
	var log bytes.Buffer
	c := openWith(t, scant.Options{Logger: slog.New(slog.NewTextHandler(&log, nil))}, sources{"p": paimon.New(filepath.Join(dir, examplepaimon.Table))})
	whole := c.explain("FROM p.orders", true).Scans[0]

	for where, logged := range map[string]string{"": "applied", "WHERE id > 100": "applied", "WHERE amount > 5": "disabled"} {
		query := "FROM p.orders " + where
		all := c.reference(query)
		c.wantAnswer(query, query)
		log.Reset()
		wantSubset(t, c.rows(query+" LIMIT 10"), all, 10)
		if lines := strings.Split(strings.TrimSpace(log.String()), "\n"); len(lines) != 1 || !strings.Contains(lines[0], "level=INFO") || !strings.Contains(lines[0], logged) {
			t.Errorf("%s: the log is %q, want one line with %q", query, lines, logged)
		}
		c.wantPlan(query+" LIMIT 10", "PushedLimit: LIMIT 10", logged, "!NotPushed")
		if limited := c.explain(query+" LIMIT 10", true).Scans[0]; limited.Bytes > whole.Bytes/2 || limited.Rows > whole.Rows/10 {
			t.Errorf("%s: the limit cost %+v, and the whole table %+v", query, limited, whole)
		}
	}
}

// deafScan accepts a limit, and ignores it.
type deafScan struct{ *fakeScan }

func (s deafScan) PushLimit(context.Context, connector.LimitRequest) (connector.Answer, error) {
	return connector.Accept(s), nil
}

func TestALimitReadsNoMoreThanItNeeds(t *testing.T) {
	for _, test := range []struct {
		query               string
		rows                int
		batches, partitions int64
	}{
		{"FROM f.t LIMIT 5", 5, 1, 1},
		{"FROM f.t LIMIT 100", 100, 1, 1},
		{"FROM f.t LIMIT 50 OFFSET 260", 50, 4, 2},
		{"FROM f.t WHERE n % 100 = 7 LIMIT 5", 5, 5, 2},
		{"FROM f.t LIMIT 0", 0, 0, 0},
		{"FROM range(100000) r JOIN (FROM f.t LIMIT 150) ON r.range = n", 150, 2, 1},
	} {
		var made atomic.Int64
		scan := numbers(16, 3, &made)
		rows := open(t, sources{"f": oneTable{deafScan{scan}}}).rows(test.query)
		if len(rows) != test.rows || made.Load() != test.batches || scan.opened.Load() != test.partitions || scan.running.Load() != 0 {
			t.Errorf("%s: %d rows from %d batches of %d partitions, %d still running; want %+v",
				test.query, len(rows), made.Load(), scan.opened.Load(), scan.running.Load(), test)
		}
		if test.rows == 0 && scan.planned.Load() != 0 {
			t.Errorf("%s planned partitions", test.query)
		}
	}
}

// sloppyScan claims to apply filters in part, and applies none.
type sloppyScan struct{ deafScan }

func (s sloppyScan) PushFilters(_ context.Context, req connector.FilterRequest) (connector.FilterAnswer, error) {
	answer := connector.FilterAnswer{Scan: s}
	for range req.Filters {
		answer.Verdicts = append(answer.Verdicts, connector.Verdict{Support: connector.Inexact, Reason: "by page"})
	}
	return answer, nil
}

func TestAnInexactFilterRunsAgainAndBlocksTheLimit(t *testing.T) {
	c := open(t, sources{"f": oneTable{sloppyScan{deafScan{numbers(1, 9, new(atomic.Int64))}}}})
	query := "FROM f.t WHERE n > 500 LIMIT 2"
	wantRows(t, query, c.rows(query), []string{"501", "502"})
	c.wantPlan(query, "PushedFilters: [n > 500]", "runs again (by page)", "NotPushed: limit 2: a filter still runs after the scan", "!PushedLimit")
}
