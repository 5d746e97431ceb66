package postgres

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/sources/internal/sqldb"
)

const (
	indexesSQL = `SELECT i.indisunique AND i.indpred IS NULL, (i.indkey::int2[])[0:i.indnkeyatts - 1]
FROM pg_catalog.pg_index i WHERE i.indrelid = ` + tableOIDSQL + ` AND i.indisvalid`

	// JSON has one form for dates, whatever DateStyle is. It is sent as bytes, because a
	// value that the client's encoding lacks must not fail the look-up.
	statisticsSQL = `SELECT attname, null_frac, n_distinct, most_common_freqs,
  CASE WHEN avg_width <= 64 THEN pg_catalog.convert_to(pg_catalog.array_to_json(most_common_vals)::text, pg_catalog.getdatabaseencoding()) END,
  CASE WHEN avg_width <= 16 THEN pg_catalog.convert_to(pg_catalog.array_to_json(histogram_bounds)::text, pg_catalog.getdatabaseencoding()) END
FROM pg_catalog.pg_stats WHERE schemaname = ` + schemaSQL + ` AND tablename = $2::text ORDER BY inherited`
)

// index is a row of indexesSQL. An expression has the column number 0.
type index struct {
	Unique  bool
	Columns []int16
}

// columnStatistics is a row of statisticsSQL.
type columnStatistics struct {
	Name string
	// Distinct is negative when it is a share of the rows.
	NullShare, Distinct float64
	CommonShares        []float64
	Common, Bounds      []byte
}

func addIndexes(table *sqldb.Table, columns []declaration, indexes []index) {
	for _, index := range indexes {
		key := make([]int, len(index.Columns))
		for i, number := range index.Columns {
			key[i] = slices.IndexFunc(columns, func(d declaration) bool { return d.number == number })
		}
		if key[0] >= 0 {
			table.Columns[key[0]].Stats.Indexed = true
		}
		if index.Unique && !slices.Contains(key, -1) {
			table.Keys = append(table.Keys, key)
		}
	}
}

func (c columnStatistics) addTo(table *sqldb.Table) {
	position := slices.IndexFunc(table.Columns, func(column *sqldb.Column) bool { return column.Name == c.Name })
	if position < 0 {
		return
	}
	column := table.Columns[position]
	stats := &column.Stats
	stats.NullShare, stats.Distinct = c.NullShare, c.Distinct
	if c.Distinct < 0 {
		stats.Distinct = -c.Distinct * float64(table.EstimatedRows)
	}
	stats.Histogram = sync.OnceValue(func() sqldb.Histogram { return c.histogram(column.Type) })
}

func (c columnStatistics) histogram(typ arrow.DataType) sqldb.Histogram {
	histogram := sqldb.Histogram{Common: map[sqldb.Value]float64{}}
	for i, item := range items(c.Common) {
		if value, ok := statisticsValue(item, typ); ok && i < len(c.CommonShares) {
			histogram.Common[value] += c.CommonShares[i]
		}
	}
	for _, item := range items(c.Bounds) {
		if value, ok := statisticsValue(item, typ); ok && typ.ID() != arrow.STRING {
			histogram.Bounds = append(histogram.Bounds, value.Number)
		}
	}
	return histogram
}

func items(list []byte) (items []any) {
	_ = json.Unmarshal(list, &items) // Statistics that cannot be read are done without.
	return items
}

func statisticsValue(item any, typ arrow.DataType) (value sqldb.Value, ok bool) {
	switch item := item.(type) {
	case float64:
		return sqldb.Value{Number: item}, typ.ID() != arrow.STRING
	case bool:
		if item {
			value.Number = 1
		}
		return value, true
	case string:
		if typ.ID() == arrow.STRING {
			return sqldb.Value{Text: strings.TrimRight(item, " ")}, true
		}
		for _, layout := range []string{time.DateOnly, "2006-01-02T15:04:05", time.RFC3339} {
			if at, err := time.Parse(layout, item); err == nil {
				return sqldb.Value{Number: float64(at.Unix())}, true
			}
		}
	}
	return value, false
}

// maxRangeMembers bounds the partitions of a table that is read in ranges, as the
// server plans each range over all of them.
const maxRangeMembers = 128

// blockRanges splits a table by the block in each row's ctid. Under one snapshot a row
// has one ctid, however the table is written to. A range covers the same blocks of
// every partition.
func (s *session) blockRanges(rel relation, serverVersion int) *sqldb.RangeKey {
	const firstWithRangeScans = 140000
	if !rel.isHeap || rel.members > maxRangeMembers || serverVersion < firstWithRangeScans {
		return nil
	}
	return &sqldb.RangeKey{
		SQL:     "ctid",
		Span:    func(context.Context) (low, high int64, err error) { return 0, min(rel.blocks-1, math.MaxUint32), nil },
		Literal: func(block int64) string { return fmt.Sprintf("'(%d,0)'", block) },
		Readers: s.maxConnections,
		Lasts:   s.rowsStay,
	}
}
