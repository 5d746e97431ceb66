package scant_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
)

// sink records the writes to its tables. Only the table typed can be read.
type sink struct {
	oneTable
	writes *[]string
}

func (s sink) Begin(context.Context, connector.Query) (connector.Session, error) { return s, nil }

func (s sink) Table(_ context.Context, req connector.TableRequest) (connector.Scan, error) {
	if req.Table.Name != "typed" {
		return nil, fmt.Errorf("%s cannot be read", req.Table)
	}
	return &fakeScan{schema: arrow.NewSchema([]arrow.Field{
		{Name: "id", Type: arrow.PrimitiveTypes.Int16}, {Name: "label", Type: arrow.BinaryTypes.String},
	}, nil)}, nil
}

func (s sink) Write(_ context.Context, req connector.WriteRequest) error {
	text := fmt.Sprint(req.Table, " ", req.Options, " ", req.Overwrite, " ", connector.TypeName(arrow.StructOf(req.Schema.Fields()...)))
	for batch, err := range req.Batches {
		if err != nil {
			return err
		}
		text += fmt.Sprint(" ", batch.Columns())
	}
	*s.writes = append(*s.writes, text)
	return nil
}

func TestWaysToWriteToASource(t *testing.T) {
	var writes []string
	c := open(t, sources{"out": sink{writes: &writes}, "src": sqliteSource(t, shop...)})
	for statement, want := range map[string]string{
		"COPY (SELECT 1 AS a) TO out.t":                                                  "t map[] false struct<a:int> [[1]]",
		"COPY (SELECT 1 AS a) TO out.t(k := 'it''s', n := 1 + 1) (OVERWRITE)":            "t map[k:it's n:2] true struct<a:int> [[1]]",
		"COPY (SELECT 1 AS a) TO out.t('here')":                                          "t map[path:here] false struct<a:int> [[1]]",
		"COPY (SELECT 1 AS a) TO 'a b' WITH (FORMAT out.t, mode fast, n -1.5, l [1, 2])": "t map[l:[1,2] mode:fast n:-1.5 path:a b] false struct<a:int> [[1]]",
		"COPY (SELECT 1 AS a) TO 'p' (header, FORMAT 'out.t', OVERWRITE false)":          "t map[header:true path:p] false struct<a:int> [[1]]",
		"COPY (SELECT 1 AS a WHERE false) TO out.t":                                      "t map[] false struct<a:int>",
		"COPY src.cities TO out.t":                                                       `t map[] false struct<id:bigint,name:string> [[0 1 2 3 9] ["Oslo" "oslo" "Zürich" (null) "it's"]]`,
		"INSERT INTO out.t SELECT 1 AS a":                                                "t map[] false struct<a:int> [[1]]",
		"INSERT OVERWRITE out.t(k := 'v') (x, y) VALUES (1, 'a')":                        `t map[k:v] true struct<x:int,y:string> [[1] ["a"]]`,
		"INSERT INTO out.typed VALUES ('7', 8)":                                          `typed map[] false struct<id:smallint,label:string> [[7] ["8"]]`,
		"INSERT INTO out.typed (LABEL) (SELECT name FROM src.cities WHERE id = 0)":       `typed map[] false struct<id:smallint,label:string> [[(null)] ["Oslo"]]`,
		"INSERT INTO out.typed BY NAME SELECT 'a' AS label, 2 AS id":                     `typed map[] false struct<id:smallint,label:string> [[2] ["a"]]`,
	} {
		writes = nil
		c.exec(statement)
		wantRows(t, statement, writes, []string{want})
	}

	writes = nil
	c.wantPlan("INSERT INTO out.typed FROM src.cities WHERE id > 1 LIMIT 2", "Write out.typed", "PushedFilters", "PushedLimit")
	for statement, want := range map[string]string{
		"INSERT INTO out.typed VALUES (1)":                        "fills 2 columns (id, label), but its query has 1",
		"INSERT INTO out.typed (id, nope) VALUES (1, 2)":          `"nope" is repeated, or is not one of id, label`,
		"INSERT INTO out.typed VALUES (99999, 'a')":               "out of range",
		"INSERT INTO out.typed":                                   "needs a query",
		"COPY (SELECT 1 // (id - 2999) FROM src.orders) TO out.t": "Division by zero",
		"COPY (SELECT 1) TO out.t (":                              "takes its options last",
		"COPY (SELECT 1) TO src.cities":                           `source "src": it is read-only`,
		"COPY out.typed FROM 'x.csv'":                             "cannot change a source",
	} {
		c.wantError(statement, want)
	}
	c.exec("BEGIN")
	c.wantError("COPY (SELECT 1) TO out.t", "cannot be rolled back")
	wantRows(t, "writes that failed or were only explained", writes, nil)
}

func TestNoPrefixOfAStatementPanics(t *testing.T) {
	t.Chdir(t.TempDir()) // Some prefixes are a COPY to a file.
	var writes []string
	c := open(t, sources{"out": sink{writes: &writes}})
	for _, statement := range []string{
		"EXPLAIN (ANALYZE) INSERT OVERWRITE out.main.t(k := 'v',) (x, y) VALUES (1, 'a')",
		"EXPLAIN (SELECT * FROM table_sample('out.typed', fraction := 1) TABLESAMPLE bernoulli (1))",
		"COPY (FROM out.typed()) TO out.t(k := [1]) WITH (a b, c, , d 'e')",
		"SET SESSION out.x.y = - 1", "COPY out.typed . TO . out",
		"WITH w AS (FROM t) INSERT INTO t AS u (a) BY NAME (FROM w) ON CONFLICT", "CREATE TABLE IF NOT EXISTS t(a) AS (FROM u) WITH DATA",
		"COPY t(a) TO ('a') WITH (b (c),)", "PREPARE p(INT,) AS SELECT DISTINCT ON (?) $1 = ANY ($2)", "EXECUTE p(a := , 1)", "DEALLOCATE PREPARE p",
	} {
		for end := range len(statement) + 1 {
			// Most prefixes are errors. Each must leave the connection usable.
			_, _, _ = c.try(t.Context(), statement[:end])
			wantRows(t, statement[:end], c.rows("SELECT 1"), []string{"1"})
		}
	}
}
