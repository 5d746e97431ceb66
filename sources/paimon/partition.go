package paimon

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/sources/paimon/internal/filter"
	"github.com/scant-sql/scant/sources/paimon/internal/format"
)

// A partition holds the rows that agree on the partition columns.
type partition struct {
	// id is the same for equal partitions: the binary row, or a format table's folder.
	id     string
	folder string
	values []any
	// The same values are in this row of these columns.
	columns filter.Columns
	row     int
	// matches says that it passes the scan's partition filters.
	matches bool
}

// fillColumns puts the partitions' values in columns, so that filters test them as they test rows.
func (t *table) fillColumns(partitions []*partition) error {
	rows := make([][]any, len(partitions))
	for i, p := range partitions {
		rows[i] = p.values
	}
	arrays, err := format.Columns(t.schema.Select(t.partitionColumns), rows)
	if err != nil {
		return err
	}
	columns := byPosition(t.partitionColumns, arrays)
	for i, p := range partitions {
		p.columns, p.row = columns, i
	}
	return nil
}

// matchPartitions takes the partitions of one call of fillColumns.
func (s *scan) matchPartitions(partitions []*partition) (func(row int) bool, error) {
	if len(partitions) == 0 {
		return nil, nil
	}
	return filter.Match(s.partitionFilters, partitions[0].columns, len(partitions))
}

func byPosition(positions []int, arrays []arrow.Array) filter.Columns {
	columns := make(filter.Columns, len(positions))
	for i, position := range positions {
		columns[position] = arrays[i]
	}
	return columns
}
