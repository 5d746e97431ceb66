package paimon

import (
	"context"
	"errors"
	"path"
	"runtime"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/paimon/internal/avrofile"
	"github.com/scant-sql/scant/sources/paimon/internal/column"
	"github.com/scant-sql/scant/sources/paimon/internal/datafile"
	"github.com/scant-sql/scant/sources/paimon/internal/format"
	"github.com/scant-sql/scant/sources/paimon/internal/merge"
	"github.com/scant-sql/scant/sources/paimon/internal/storage"
)

// Files of a primary-key table hold these beside the table's columns. They also
// hold copies of the key columns, unless written in thin mode; those are not read.
var (
	sequenceField = format.Field{ID: -1, Name: "_SEQUENCE_NUMBER", Type: format.Type{Kind: format.BigInt}}
	kindField     = format.Field{ID: -2, Name: "_VALUE_KIND", Type: format.Type{Kind: format.TinyInt}}
)

// A batchReader reads a data file of any format, and may skip some of its rows.
type batchReader interface {
	Read(maxRows int, arena *column.Arena) (datafile.Batch, error)
	Close() error
}

func openBatches(ctx context.Context, req datafile.Request) (batchReader, error) {
	if req.IsForeign || path.Ext(req.Path.Base()) != ".avro" {
		return datafile.Open(ctx, req)
	}
	reader, err := avrofile.Open(ctx, req)
	return &avroBatches{Reader: reader}, err
}

// avroBatches numbers the rows of an Avro file, which has no statistics to skip any by.
type avroBatches struct {
	*avrofile.Reader
	next int64
}

func (a *avroBatches) Read(maxRows int, _ *column.Arena) (datafile.Batch, error) {
	batch, err := a.Reader.Read(maxRows)
	first := a.next
	a.next += int64(batch.Rows)
	return datafile.Batch{Batch: batch, First: first}, err
}

// A fileReader turns a data file's rows into records.
type fileReader struct {
	*layout
	file       *dataFile
	batches    batchReader
	readsKinds bool
	// deleted is nil unless the file has a deletion vector.
	deleted roaring64.IntPeekable64
	lastKey *merge.Keys
}

func (l *layout) open(ctx context.Context, file *dataFile, meter *connector.Meter, isEager bool) (*fileReader, error) {
	t := l.scan.table
	stored, err := t.storedFields(ctx, file.SchemaID)
	if err != nil {
		return nil, err
	}
	// An audit log tells an update from an insert, which the manifest does not.
	r := &fileReader{layout: l, file: file, readsKinds: t.hasKey() && (file.MayRetract || t.keepsDeletes)}
	wanted := t.schema.Select(l.decoded)
	if l.readsSequences {
		wanted = append(wanted, sequenceField)
	}
	if r.readsKinds {
		wanted = append(wanted, kindField)
	}

	vector := start(func() (*roaring64.Bitmap, error) { return file.deletedRows(ctx, meter) })
	r.batches, err = openBatches(ctx, datafile.Request{
		Path: file.path, Size: file.Size, Rows: file.Rows, Commit: file.commit(), Meter: meter,
		Stored: append(slices.Clip(stored), sequenceField, kindField), Wanted: wanted, IsForeign: t.isFormatTable,
		Filters: l.early, Positions: l.decoded,
		IsEager: isEager, AheadBytes: int64(sectionAheadBytes / max(l.runs, 4)), Workers: runtime.GOMAXPROCS(0) / l.runs,
	})
	deleted, vectorErr := vector.await()
	if err != nil {
		return nil, err
	} else if vectorErr != nil {
		return nil, errors.Join(vectorErr, r.batches.Close())
	}
	if deleted != nil {
		r.deleted = deleted.Iterator()
	}
	return r, nil
}

func (r *fileReader) read(maxRows int) (*merge.Records, error) {
	records := &merge.Records{Sequence: r.file.MinSequence, Level: int32(r.file.Level), Arena: new(column.Arena)}
	batch, err := r.batches.Read(maxRows, records.Arena)
	if err != nil {
		return nil, err
	}
	if r.readsSequences {
		records.Sequences = column.Values[int64](batch.Columns[len(r.decoded)])
	}
	if r.readsKinds {
		records.Kinds = column.Values[int8](batch.Columns[len(batch.Columns)-1])
		if slices.Min(records.Kinds) < merge.Insert || slices.Max(records.Kinds) > merge.Delete {
			return nil, r.damaged("a record is of no known kind")
		}
	}

	columns := r.columnSet(r.decoded, merge.Rows{Batch: batch.Batch})
	if records.Batch, err = columns.pick(r.carried); err != nil {
		return nil, err
	}
	if records.Hidden, err = r.hidden(columns, batch); err != nil || !r.merges() {
		return records, err
	}
	return records, r.addOrder(records, columns)
}

// hidden marks the rows that fail an early filter or are in the deletion vector. It is nil if there are none.
func (r *fileReader) hidden(columns columnSet, batch datafile.Batch) (hidden []bool, _ error) {
	if len(r.early) == 0 && r.deleted == nil {
		return nil, nil
	}
	hidden = make([]bool, batch.Rows)
	if len(r.early) > 0 {
		matches, err := columns.match(r.early)
		if err != nil {
			return nil, err
		}
		for row := range hidden {
			hidden[row] = !matches(row)
		}
	}
	if first := uint64(batch.First); r.deleted != nil {
		r.deleted.AdvanceIfNeeded(first)
		for r.deleted.HasNext() && r.deleted.PeekNext()-first < uint64(batch.Rows) {
			hidden[r.deleted.Next()-first] = true
		}
	}
	if !slices.Contains(hidden, true) {
		return nil, nil
	}
	return hidden, nil
}

func (r *fileReader) addOrder(records *merge.Records, columns columnSet) error {
	t := r.scan.table
	keys, err := columns.pick(t.keyColumns)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(keys.Columns, func(values arrow.Array) bool { return values.NullN() > 0 }) {
		return r.damaged(errNullKey.Error())
	}
	records.Keys = merge.NewKeys(records.Arena, keys.Columns)
	if !records.Keys.Rising() || r.lastKey != nil && r.lastKey.Compare(0, &records.Keys, 0) >= 0 {
		return r.damaged("its keys are out of order")
	}
	if r.lastKey = records.Keys.Last(); len(t.sequenceColumns) == 0 {
		return nil
	}
	versions, err := columns.pick(t.sequenceColumns)
	if err == nil {
		records.Versions = new(merge.NewVersions(versions.Columns, t.sequenceDescends()))
	}
	return err
}

func (r *fileReader) damaged(cause string) error {
	return r.file.path.Blame("data file", storage.Damaged("%s", cause))
}
