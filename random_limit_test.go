package scant_test

import "testing"

// DuckDB itself gives every row here, so it cannot be the oracle.
func TestALimitHoldsAboveAJoinWithAnAggregate(t *testing.T) {
	c := open(t, sources{"src": sqliteSource(t, shop...)})
	c.exec(shop...)
	c.exec("CREATE VIEW above AS FROM src.users WHERE id > (SELECT avg(id) FROM cities)", "CREATE VIEW seven AS FROM above LIMIT 7")
	for _, query := range []string{
		"FROM above LIMIT 7", "FROM above FETCH FIRST 7 ROWS ONLY", "FROM seven", "FROM above OFFSET 1 LIMIT 7", "FROM above LIMIT 7 OFFSET 1",
		"FROM (FROM (FROM above OFFSET 1) LIMIT 7) WHERE id > 0",
		"FROM src.users WHERE id > ANY (SELECT max(id) FROM src.cities) LIMIT 7",
		"FROM src.users WHERE id > (SELECT min(id) FROM (FROM src.orders ORDER BY id LIMIT 3)) LIMIT 7",
		"FROM users WHERE id > ALL (SELECT id FROM cities) LIMIT 7",
	} {
		if on, off := c.rows(query), c.reference(query); len(on) != 7 || len(off) != 7 {
			t.Errorf("%s gives %d rows, and %d with no pushdown", query, len(on), len(off))
		}
	}
	_, schema, err := c.try(t.Context(), "SELECT (FROM range(3) LIMIT 1) FROM src.cities LIMIT 50%")
	if err != nil || schema.Field(0).Name != `(SELECT * FROM "range"(3) LIMIT 1)` {
		t.Errorf("got %v, %v", schema, err)
	}
}
