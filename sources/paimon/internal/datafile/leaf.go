package datafile

import (
	"errors"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/scant-sql/scant/sources/paimon/internal/column"
	"github.com/scant-sql/scant/sources/paimon/internal/format"
)

var errFewValues = errors.New("a row group has fewer values than rows")

// leafReader reads one Parquet column through all the row groups.
type leafReader struct {
	groups  rowGroups
	records file.RecordReader
	convert converter
	wanted  arrow.DataType
}

func (s *source) openLeaf(node pqarrow.SchemaField, stored, wanted format.Type) (columnReader, error) {
	descriptor := s.footer.Schema.Column(node.ColIndex)
	convert := converterFor(descriptor, stored, wanted)
	if convert == nil {
		return nil, fmt.Errorf("column %q is a %s, but its schema says %s", node.Field.Name, node.Field.Type, stored)
	}
	groups := rowGroups{source: s, column: node.ColIndex}
	if arrow.IsBaseBinary(wanted.Arrow().ID()) && descriptor.MaxRepetitionLevel() == 0 {
		return &bytesReader{groups: groups, typ: wanted.Arrow()}, nil
	}
	return &leafReader{
		groups:  groups,
		records: file.NewRecordReader(descriptor, node.LevelInfo, arrow.BinaryTypes.Binary, memory.DefaultAllocator, s.pool),
		convert: convert,
		wanted:  wanted.Arrow(),
	}, nil
}

func (r *leafReader) load(rows int) error {
	r.records.Reset()
	if err := r.records.Reserve(int64(rows)); err != nil {
		return err
	}
	return r.groups.advance(rows, r.records.SetPageReader, r.records.ReadRecords)
}

func (r *leafReader) levels() levels {
	count := r.records.LevelsPos()
	found := levels{definition: r.records.DefLevels()[:count]}
	if repetition := r.records.RepLevels(); len(repetition) > 0 {
		found.repetition = repetition[:count]
	}
	return found
}

func (r *leafReader) assemble(int) (arrow.Array, error) {
	values, err := r.convert(r.records)
	if err != nil {
		return nil, err
	}
	return column.Widen(values, r.wanted)
}

func takeValidity(records file.RecordReader) column.Validity {
	if records.NullCount() == 0 {
		return column.Validity{}
	}
	return column.Validity{Bits: records.ReleaseValidBits().Bytes(), Nulls: int(records.NullCount())}
}

// rowGroups is one column's place in a file's row groups.
type rowGroups struct {
	source   *source
	column   int
	next     int
	rowsLeft int64
	pages    pageReader
}

// advance reads rows, and starts each row group only when a row of it is needed.
func (g *rowGroups) advance(rows int, start func(file.PageReader), read func(rows int64) (int64, error)) error {
	for wanted := int64(rows); wanted > 0; {
		if g.rowsLeft <= 0 {
			group := g.source.footer.RowGroup(g.next)
			chunk, err := group.ColumnChunk(g.column)
			if err != nil {
				return err
			}
			if err := g.pages.open(g.source, chunk); err != nil {
				return err
			}
			start(&g.pages)
			g.next, g.rowsLeft = g.next+1, group.NumRows()
			continue
		}
		n, err := read(min(wanted, g.rowsLeft))
		if err != nil {
			return err
		}
		if n == 0 {
			return errFewValues
		}
		wanted, g.rowsLeft = wanted-n, g.rowsLeft-n
	}
	return nil
}
