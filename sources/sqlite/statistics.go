package sqlite

import (
	"context"
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/scant-sql/scant/sources/internal/sqldb"
)

const (
	// An index's column has no name if it is an expression.
	indexesSQL = `SELECT l.name, l."unique", coalesce(x.name, ''), x.coll = 'BINARY'
FROM pragma_index_list(?) l, pragma_index_xinfo(l.name) x WHERE x.key AND NOT l.partial ORDER BY l.name, x.seqno`

	wasAnalysedSQL = `SELECT count(*) FROM sqlite_schema WHERE name = 'sqlite_stat1' AND type = 'table'`
	analysisSQL    = `SELECT coalesce(idx, ''), coalesce(stat, '') FROM sqlite_stat1 WHERE tbl = ?`
)

type index struct {
	unique bool
	// columns are positions in the table, or -1 for an expression.
	columns []int
	// bytewise is set if the first column's collation is BINARY.
	bytewise bool
}

// addIndexes notes a stored table's keys, and what ANALYZE has found.
func (s *session) addIndexes(ctx context.Context, table *sqldb.Table) error {
	indexes := map[string]*index{}
	var name, column string
	var unique, bytewise bool
	err := s.forEachRow(ctx, indexesSQL, []any{table.Name.Name}, []any{&name, &unique, &column, &bytewise}, func() {
		if indexes[name] == nil {
			indexes[name] = &index{unique: unique, bytewise: bytewise}
		}
		position := slices.IndexFunc(table.Columns, func(c *sqldb.Column) bool { return column != "" && c.Name == column })
		indexes[name].columns = append(indexes[name].columns, position)
	})
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(indexes)) {
		index := indexes[name]
		if index.unique && !slices.Contains(index.columns, -1) {
			table.Keys = append(table.Keys, index.columns)
		}
		if index.bytewise && index.columns[0] >= 0 {
			table.Columns[index.columns[0]].Stats.Indexed = true
		}
	}

	var analysed bool
	if err := s.db.QueryRowContext(ctx, wasAnalysedSQL).Scan(&analysed); err != nil || !analysed {
		return err
	}
	var figures string
	return s.forEachRow(ctx, analysisSQL, []any{table.Name.Name}, []any{&name, &figures}, func() {
		// The figures are the rows, and then how many share a value of the first column.
		rowsText, rest, _ := strings.Cut(figures, " ")
		alikeText, _, _ := strings.Cut(rest, " ")
		rows, _ := strconv.ParseInt(rowsText, 10, 64)
		alike, _ := strconv.ParseInt(alikeText, 10, 64)
		if index := indexes[name]; index != nil && index.columns[0] >= 0 && rows > 0 && alike > 0 {
			table.Columns[index.columns[0]].Stats.Distinct = float64(rows) / float64(alike)
			if table.EstimatedRows == 0 {
				table.EstimatedRows = rows
			}
		}
	})
}

// addRowids estimates a table's size by the span of its rowids, which two look-ups
// give. The file's size bounds the guess when they are sparse.
func (s *session) addRowids(ctx context.Context, table *sqldb.Table, rowid string, file fileInfo) error {
	const smallestRow, guessedValueBytes = 8, 12
	query := fmt.Sprintf(`SELECT (SELECT min(%[1]s) FROM %[2]s), (SELECT max(%[1]s) FROM %[2]s)`, rowid, sqldb.QuoteName(table.Name.Name))
	var low, high sql.NullInt64
	if err := s.db.QueryRowContext(ctx, query).Scan(&low, &high); err != nil || !low.Valid {
		return err
	}
	table.EstimatedRows = int64(min(1+float64(high.Int64)-float64(low.Int64), float64(file.size/smallestRow)))
	table.EstimatedBytes = min(file.size, table.EstimatedRows*guessedValueBytes*int64(len(table.Columns)))
	table.RangeKey = &sqldb.RangeKey{
		SQL:     rowid,
		Span:    func(context.Context) (int64, int64, error) { return low.Int64, high.Int64, nil },
		Share:   s.share,
		Readers: rangeReaders(),
	}
	return nil
}
