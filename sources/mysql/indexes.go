package mysql

import (
	"slices"

	"github.com/scant-sql/scant/sources/internal/sqldb"
)

type index struct {
	name   string
	unique bool
	// columns has nil for an expression.
	columns []*sqldb.Column
	// distinct counts the values of the first column.
	distinct int64
}

// gatherIndexes reads the indexes of an entry.
func gatherIndexes(rows [][]string, columns map[string]*sqldb.Column) []*index {
	var indexes []*index
	for _, row := range rows {
		name, nonUnique, column, cardinality, kind := row[0], row[1], row[2], row[3], row[4]
		if kind != "BTREE" { // No other kind is sure to serve an equality.
			continue
		}
		if len(indexes) == 0 || indexes[len(indexes)-1].name != name {
			indexes = append(indexes, &index{name: name, unique: nonUnique == "0", distinct: number(cardinality)})
		}
		last := indexes[len(indexes)-1]
		last.columns = append(last.columns, columns[column])
	}
	return indexes
}

// noteIndexes adds to the table's statistics, and returns the first key that is never NULL.
func noteIndexes(table *sqldb.Table, indexes []*index) (rowKey []*sqldb.Column) {
	for _, index := range indexes {
		if first := index.columns[0]; first != nil {
			first.Stats.Indexed = true
			first.Stats.Distinct = max(first.Stats.Distinct, float64(index.distinct))
		}
		if !index.unique || slices.Contains(index.columns, nil) {
			continue
		}
		var positions []int
		notNull := true
		for _, column := range index.columns {
			positions = append(positions, slices.Index(table.Columns, column))
			notNull = notNull && column.Native.(*columnType).declaredNotNull
		}
		if !slices.Contains(positions, -1) {
			table.Keys = append(table.Keys, positions)
		}
		if notNull && rowKey == nil {
			rowKey = index.columns
		}
	}
	return rowKey
}
