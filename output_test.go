package scant_test

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"strings"
	"testing"

	"github.com/scant-sql/scant/internal/output"
)

func (c client) formatted(name, query string) string {
	c.t.Helper()
	format, err := output.Find(name, output.Options{})
	if err != nil {
		c.t.Fatalf("%v", err)
	}
	rows, err := c.Query(context.Background(), query)
	if err != nil {
		c.t.Fatalf("%s: %v", query, err)
	}
	var text strings.Builder
	writer := format(&text, rows.Schema())
	for batch, err := range rows.Batches() {
		if err == nil {
			err = writer.Write(batch)
		}
		if err != nil {
			c.t.Fatalf("%s: %v", query, err)
		}
	}
	if err := writer.Finish(); err != nil {
		c.t.Fatalf("%v", err)
	}
	return text.String()
}

func TestCSVIsDuckDBsOwnTextOfEachValue(t *testing.T) {
	c := open(t, nil)
	c.exec("SET TimeZone = 'America/St_Johns'", "SELECT setseed(0.5)", `CREATE TABLE t AS SELECT
		(random() - 0.5) * 10 ** (i % 40 - 20) AS d, (i / 8)::FLOAT AS f, ((random() - 0.5) * 10 ** (i % 25))::DECIMAL(38, 12) AS wide,
		((i - 2500) / 1000)::DECIMAL(4, 3) AS narrow, DATE '0001-01-01' + (i * i - 999)::INTEGER AS day, make_timestamp(i * 987654321987) AS ts,
		to_timestamp(i * 86400 * 3) AS tz, make_timestamp_ns(i * -1000001) AS ns, TIME '00:00:00' + to_microseconds(i * 1234500) AS clock,
		to_months((i % 30 - 15)::INTEGER) + to_days((i % 3 - 1)::INTEGER) + to_milliseconds((i % 7 - 3) * 99999999) AS span,
		chr((i % 200)::INTEGER + 1) || '"' AS s, encode(chr((i % 200)::INTEGER)) AS b FROM range(5000) r(i)`)
	flat := c.rows(`SELECT '"' || column_name || '"' FROM (DESCRIBE FROM test_all_types())
		WHERE NOT regexp_matches(column_type, '\[|STRUCT|MAP|TUPLE|TIMESTAMP.*(ZONE|TZ)') AND column_name NOT IN ('timestamp', 'timestamp_s', 'timestamp_ms')`)
	for _, table := range []string{"t", "(SELECT " + strings.Join(flat, ", ") + " FROM test_all_types())"} {
		got, want := c.formatted("csv", "FROM "+table), c.formatted("csv", "SELECT COLUMNS(*)::VARCHAR FROM "+table)
		gotRows, err := csv.NewReader(strings.NewReader(got)).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		wantRows, _ := csv.NewReader(strings.NewReader(want)).ReadAll()
		for i, row := range wantRows {
			for j, value := range row {
				if gotRows[i][j] != value {
					t.Fatalf("%s, row %d: got %q, want %q", wantRows[0][j], i, gotRows[i][j], value)
				}
			}
		}
	}
}

func TestJSONLinesAreValidForEveryType(t *testing.T) {
	lines := strings.Split(strings.TrimSpace(open(t, nil).formatted("jsonl", "FROM test_all_types()")), "\n")
	if len(lines) != 3 {
		t.Fatalf("got %d lines", len(lines))
	}
	for _, line := range lines {
		if !json.Valid([]byte(line)) {
			t.Errorf("not JSON: %s", line)
		}
	}
}
