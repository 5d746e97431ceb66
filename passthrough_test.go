package scant_test

import (
	"context"
	"fmt"
	"testing"
)

// DuckDB is not asked for the schema of a bare scan of common types.
func TestABareScanHasTheSchemaThatDuckDBWouldGive(t *testing.T) {
	const table = `SELECT 1::TINYINT AS a, 2::SMALLINT AS b, 3 AS c, 4::BIGINT AS d, 5::FLOAT AS e, 6::DOUBLE AS f, true AS g, 'é' AS h,
		'b'::BLOB AS i, DATE '2020-02-29' AS j, 1.5::DECIMAL(4, 1) AS k, 2.5::DECIMAL(38, 0) AS l, TIMESTAMP '2020-01-01 01:02:03' AS m,
		to_timestamp(7) AS "N n"`
	whole := wholeResult(t, open(t, nil), table)
	c := open(t, sources{"f": oneTable{&fakeScan{schema: whole.Schema(), partitions: 1, read: func(_ context.Context, _ int, yield yieldBatch) {
		yield(whole.NewSlice(0, 1), nil)
	}}}})
	c.exec("CREATE TABLE native AS " + table)
	for _, setting := range []string{"TimeZone = 'Asia/Kathmandu'", "arrow_large_buffer_size = true", "arrow_output_version = '1.5'"} {
		c.exec("SET " + setting)
		for _, query := range []string{"FROM %s", `SELECT "n N", H, h, k AS h, t.a FROM %s t`, "SELECT #2, l FROM %s LIMIT 1", "FROM (SELECT a, a FROM %s)"} {
			c.wantAnswer(fmt.Sprintf(query, "f.t"), fmt.Sprintf(query, "native"))
		}
	}
}

// A statement that reads one source table and calls nothing is planned outside a transaction.
func TestAStatementOnOneTableHasOneTime(t *testing.T) {
	c := open(t, sources{"f": oneTable{&fakeScan{schema: numberSchema, partitions: 1, read: func(_ context.Context, _ int, yield yieldBatch) {
		yield(numberBatch(0, 5000), nil)
	}}}})
	const query = `SELECT DISTINCT current_timestamp = CASE WHEN n >= 0 THEN current_timestamp END, localtimestamp = current_timestamp::TIMESTAMP
		FROM f.t WHERE CASE WHEN n >= 0 THEN current_timestamp END = current_timestamp`
	wantRows(t, query, c.rows(query), []string{"true|true"})
}
