package sqldb

import "testing"

func TestMeasure(t *testing.T) {
	for sql, want := range map[string]shape{
		`SELECT "a" FROM "t"`: {selects: 1, height: 3},
		"SELECT '((''', `(SELECT`, \"CASE\" FROM t WHERE a AND b AND c":     {selects: 1, height: 5},
		"SELECT f(CASE WHEN a OR b THEN (c) WHEN d OR e THEN 1 END) FROM t": {selects: 1, brackets: 3, height: 13},
		"SELECT 1 FROM (SELECT a, f(b, c) FROM t ORDER BY d, e) AS t1":      {selects: 2, brackets: 2, height: 9, entries: 4, keys: 2},
	} {
		if got := measure(sql); got != want {
			t.Errorf("%s: got %+v, want %+v", sql, got, want)
		}
	}
}
