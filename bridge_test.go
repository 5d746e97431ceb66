package scant_test

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/scant-sql/scant/internal/duck/sqltree"
)

// TestEveryTypeCrossesTheBridge feeds DuckDB's own rows back to it from Go memory,
// in batches that start at odd offsets and span several of its vectors.
func TestEveryTypeCrossesTheBridge(t *testing.T) {
	var columns []string
	for i, value := range []string{
		"i % 3 = 0", "(i % 100)::TINYINT", "i::SMALLINT", "i::INTEGER", "i::UBIGINT", "i::FLOAT / 3", "i / 7",
		"(i / 8)::DECIMAL(6, 2)", "(i / 8)::DECIMAL(30, 10)", "repeat('é', i % 20)", "''", "encode(repeat('b', i % 20))",
		"DATE '1960-01-01' + i::INTEGER", "TIME '01:00:00' + to_seconds(i)", "make_timestamp(i * 999999)", "make_timestamp_ns(i * 999999)",
		"to_timestamp(i)", "to_days(i::INTEGER) + to_microseconds(i)", "[nullif(n, 1) FOR n IN range(i % 4)]", "[[i::VARCHAR], NULL, []]",
		"{'a': nullif(i % 5, 2), 'b': [i::VARCHAR], 'c': {'d': i % 2 = 0}}", "[{'a': i, 'b': nullif(i % 3, 0)::VARCHAR}, NULL]",
		"MAP {i::VARCHAR: [i], 'k': NULL}", "{'a': i, 'b': nullif(i % 3, 0)::VARCHAR}", "{'a': [i, NULL], 'b': [[i]]}", "[{'a': {'b': nullif(i % 7, 0), 'c': [i]}}]",
		"[{'a': {'b': {'c': nullif(i % 7, 0)}}}, NULL, {'a': NULL}]", "{'a': [{'b': {'c': nullif(i % 7, 0)}}]}", "[{'a': {'b': nullif(i % 7, 0)}}]::STRUCT(a STRUCT(b BIGINT))[1]",
		"[i, NULL]::BIGINT[2]", "{'a': [i, 1]::BIGINT[2]}", "[[i, 1]::BIGINT[2]]", "[{'a': i}, {'a': NULL}]::STRUCT(a BIGINT)[2]", "[i % 2 = 0, NULL, i % 3 = 0]", "MAP {i: {'a': MAP {i: i % 2 = 0}}}",
	} {
		columns = append(columns, fmt.Sprintf("CASE WHEN (i + %d) %% 11 > 0 THEN %s END AS c%[1]d", i, value))
	}
	oracle := open(t, nil)
	table := "SELECT i, " + strings.Join(columns, ", ") + " FROM range(7000) r(i)"
	whole := wholeResult(t, oracle, table)
	c := open(t, sources{"f": oneTable{&fakeScan{schema: whole.Schema(), partitions: 1, read: func(_ context.Context, _ int, yield yieldBatch) {
		for _, cut := range [][2]int64{{0, 3}, {3, 3}, {3, 4500}, {4500, 7000}} {
			if runtime.GC(); !yield(whole.NewSlice(cut[0], cut[1]), nil) {
				return
			}
		}
	}}}})
	c.exec("SET TimeZone = 'Asia/Kathmandu'", "CREATE TABLE native AS "+table)

	for _, query := range []string{"FROM %s", "SELECT c22, c20, c9 FROM %s WHERE i %% 2 = 0 ORDER BY c6, i", "SELECT count(*) FROM %s",
		"SELECT c16, c9 AS i, c9, c0, c7, c17, c13 FROM %s LIMIT 4600 OFFSET 2", "SELECT c16 FROM (FROM %s LIMIT 5 OFFSET 4498)",
		"DESCRIBE FROM %s"} {
		c.wantAnswer(fmt.Sprintf(query, "f.t"), fmt.Sprintf(query, "native"))
	}
	sampled := c.rows("SELECT DISTINCT * FROM table_sample('f.t', fraction := 0.5, replacement := true, seed := 1)")
	if wantSubset(t, sampled, c.rows("FROM native"), len(sampled)); len(sampled) < 2000 {
		t.Errorf("the sample has %d rows", len(sampled))
	}
}

func TestABareScanIsHandedOverWithoutACopy(t *testing.T) {
	made := numberBatch(0, 5000)
	c := open(t, sources{"f": oneTable{&fakeScan{schema: numberSchema, partitions: 1, read: func(_ context.Context, _ int, yield yieldBatch) {
		made.Retain()
		yield(made, nil)
	}}}})
	rows, err := c.Query(t.Context(), "SELECT n AS renamed FROM f.t")
	if err != nil {
		t.Fatal(err)
	}
	var buffers []*memory.Buffer
	for batch, err := range rows.Batches() {
		if err != nil {
			t.Fatal(err)
		}
		buffers = append(buffers, batch.Column(0).Data().Buffers()[1])
	}
	if !slices.Equal(buffers, made.Column(0).Data().Buffers()[1:]) {
		t.Errorf("the result came in %d buffers of its own", len(buffers))
	}
}

func wholeResult(t *testing.T, c client, query string) arrow.RecordBatch {
	rows, err := c.Query(t.Context(), query)
	if err != nil {
		t.Fatal(err)
	}
	chunks := make([][]arrow.Array, rows.Schema().NumFields())
	for batch, err := range rows.Batches() {
		if err != nil {
			t.Fatal(err)
		}
		for i, column := range batch.Columns() {
			column.Retain()
			defer column.Release()
			chunks[i] = append(chunks[i], column)
		}
	}
	columns := make([]arrow.Array, len(chunks))
	for i := range chunks {
		if columns[i], err = array.Concatenate(chunks[i], memory.DefaultAllocator); err != nil {
			t.Fatal(err)
		}
	}
	return array.NewRecordBatch(rows.Schema(), columns, -1)
}

func TestTheListOfAggregatesIsDuckDBs(t *testing.T) {
	want := open(t, nil).rows("SELECT DISTINCT function_name FROM duckdb_functions() WHERE function_type = 'aggregate'")
	if got := sorted(sqltree.BuiltinAggregates); !slices.Equal(got, sorted(want)) {
		t.Errorf("DuckDB's aggregates are %q", sorted(want))
	}
}
