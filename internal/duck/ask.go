package duck

import (
	"context"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/internal/duck/sqltree"
)

// Aggregates asks the catalog for the name of every aggregate function, which is slow.
func (c *Conn) Aggregates(ctx context.Context) ([]string, error) {
	rows, err := c.Texts(ctx, `SELECT DISTINCT function_name FROM "system".main.duckdb_functions() WHERE function_type = 'aggregate'`)
	names := make([]string, len(rows))
	for i, row := range rows {
		names[i] = row[0]
	}
	return names, err
}

// Settings reads the settings that change what expressions mean. If it cannot, none is taken for plain.
func (c *Conn) Settings(ctx context.Context) sqltree.Settings {
	rows, err := c.Texts(ctx, strings.ReplaceAll(`SELECT
		lower(@('TimeZone')) IN ('utc', 'etc/utc', 'gmt', 'etc/gmt') AND @('Calendar') = 'gregorian',
		@('error_on_division_by_zero') AND @('ieee_floating_point_ops'),
		@('default_collation') = ''`, "@", `"system".main.current_setting`))
	if err != nil {
		return sqltree.Settings{}
	}
	return sqltree.Settings{UTC: rows[0][0] == "true", PlainDivision: rows[0][1] == "true", PlainText: rows[0][2] == "true"}
}

// EstimateRows returns the optimiser's guess of how many rows a query gives.
func (c *Conn) EstimateRows(ctx context.Context, query string) (int64, error) {
	plan, err := c.explained(ctx, "EXPLAIN (FORMAT json) "+query)
	if err != nil {
		return 0, err
	}
	type operator struct {
		Children []operator
		Info     struct {
			Rows string `json:"Estimated Cardinality"`
		} `json:"extra_info"`
	}
	var operators []operator
	if json.Unmarshal([]byte(plan), &operators) == nil {
		// An operator with no guess of its own, such as a CTE, passes on its last input's rows.
		for ; len(operators) > 0; operators = operators[len(operators)-1].Children {
			if estimate, _ := strconv.ParseInt(operators[len(operators)-1].Info.Rows, 10, 64); estimate > 0 {
				return estimate, nil
			}
		}
	}
	return 1, nil
}

// Column runs a query, and returns its one column in pieces, which the caller releases.
func (c *Conn) Column(ctx context.Context, query string) ([]arrow.Array, error) {
	var pieces []arrow.Array
	err := c.eachBatch(ctx, query, nil, func(batch arrow.RecordBatch) {
		batch.Column(0).Retain()
		pieces = append(pieces, batch.Column(0))
	})
	return pieces, err
}
