package rest_test

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/examples/rest"
	"github.com/scant-sql/scant/internal/scantest"
	"github.com/scant-sql/scant/sources/python"
)

func TestPushdownSavesRequests(t *testing.T) {
	t.Setenv("SCANT_PYTHON", scantest.Python(t))
	api := new(rest.API)
	server := httptest.NewServer(api)
	defer server.Close()
	table, err := scantest.Begin(t, python.New("rest.py")).Table(t.Context(), connector.TableRequest{
		Table: connector.TableName{Name: "rest"}, Options: map[string]string{"url": server.URL},
	})
	if err != nil {
		t.Fatal(err)
	}

	const firstItem, firstGame = "1|item 1|books|10.25", "2|item 2|games|19.5"
	for _, test := range []struct {
		name, category        string
		limit, requests, rows int64
		first                 string
	}{
		{name: "whole table", requests: 16, rows: 1600, first: firstItem},
		{name: "limit", limit: 5, requests: 1, rows: 5, first: firstItem},
		{name: "limit across pages", limit: 250, requests: 3, rows: 250, first: firstItem},
		{name: "limit beyond the end", limit: 9000, requests: 16, rows: 1600, first: firstItem},
		{name: "filter", category: "games", requests: 16, rows: 400, first: firstGame},
		{name: "filter and limit", category: "games", limit: 5, requests: 1, rows: 5, first: firstGame},
	} {
		t.Run(test.name, func(t *testing.T) {
			scan := plan(t, table, test.category, test.limit)
			if planning := api.TakeServed(); planning.Requests != 0 {
				t.Errorf("planning made %d requests", planning.Requests)
			}
			rows := scantest.Rows(t, scan)
			if int64(len(slices.Compact(rows))) != test.rows || rows[0] != test.first {
				t.Errorf("got %d rows from %q, want %d from %q", len(rows), rows[0], test.rows, test.first)
			}
			if got := api.TakeServed(); got.Requests != test.requests || got.Rows != test.rows || got.Bytes == 0 {
				t.Errorf("served %+v, want %d requests and %d rows", got, test.requests, test.rows)
			}
		})
	}
}

// plan pushes the category and the limit, each unless it is zero.
func plan(t *testing.T, scan connector.Scan, category string, limit int64) connector.Scan {
	t.Helper()
	if category != "" {
		filter := connector.Compare{
			Op:    connector.Equal,
			Left:  scantest.Column(scan, "category"),
			Right: connector.Literal{Type: arrow.BinaryTypes.String, Value: category},
		}
		answer, err := scan.(connector.FilterPusher).PushFilters(t.Context(), connector.FilterRequest{Filters: []connector.Expr{filter}})
		if err != nil || answer.Verdicts[0].Support != connector.Exact {
			t.Fatalf("the filter got %+v, %v", answer.Verdicts, err)
		}
		scan = answer.Scan
	}
	if limit != 0 {
		answer, err := scan.(connector.LimitPusher).PushLimit(t.Context(), connector.LimitRequest{Rows: limit})
		if err != nil || answer.Scan == nil {
			t.Fatalf("the limit got %q, %v", answer.Reason, err)
		}
		scan = answer.Scan
	}
	return scan
}

func TestAPIRefusesBadPages(t *testing.T) {
	for _, query := range []string{"offset=-1", "offset=x", "limit=101"} {
		response := httptest.NewRecorder()
		new(rest.API).ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/?"+query, nil))
		if response.Code != http.StatusBadRequest {
			t.Errorf("%s got status %d", query, response.Code)
		}
	}
}
