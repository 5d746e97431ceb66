// Package datafile reads the columns of a Parquet data file a page at a time, in
// the types of the table's current schema.
package datafile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/paimon/internal/column"
	"github.com/scant-sql/scant/sources/paimon/internal/format"
	"github.com/scant-sql/scant/sources/paimon/internal/storage"
)

// Request says what to read, and what the manifest promises of the file.
type Request struct {
	Path       storage.Path
	Size, Rows int64
	// Stored is the schema with which the file was written.
	Stored format.Fields
	// Wanted are matched to Stored by id, and are all NULL where there is no match.
	// Each change of type must have passed format.CheckChange.
	Wanted format.Fields
	Meter  *connector.Meter
}

// A Reader reads one file from start to end. Its errors name the file.
type Reader struct {
	req      Request
	file     storage.File
	columns  []columnReader
	rowsLeft int64
}

// Open reads the file's footer and nothing else.
func Open(ctx context.Context, req Request) (*Reader, error) {
	r := &Reader{req: req, rowsLeft: req.Rows}
	handle, err := req.Path.Open(ctx, req.Size)
	if err != nil {
		return nil, r.blame(err)
	}
	r.file = handle
	req.Meter.Requests.Add(1)
	if err := decode(r.readFooter); err != nil {
		return nil, errors.Join(r.blame(err), r.Close())
	}
	return r, nil
}

func (r *Reader) readFooter() error {
	input := meteredFile{r.file, r.req.Meter}
	parquetFile, err := file.NewParquetReader(io.NewSectionReader(input, 0, r.req.Size))
	if err != nil {
		return err
	}
	footer := parquetFile.MetaData()
	var groupRows int64
	for i := range footer.NumRowGroups() {
		groupRows += footer.RowGroup(i).NumRows()
	}
	if footer.NumRows != r.req.Rows || groupRows != r.req.Rows || groupRows < 0 {
		return fmt.Errorf("it counts %d rows, %d in its row groups, but was committed with %d",
			footer.NumRows, groupRows, r.req.Rows)
	}
	layout, err := pqarrow.NewSchemaManifest(footer.Schema, nil, &pqarrow.ArrowReadProperties{})
	if err != nil {
		return err
	}
	source := &source{input: input, size: r.req.Size, footer: footer, pool: parquetFile.BufferPool()}
	r.columns, err = source.openFields(layout.Fields, r.req.Stored, r.req.Wanted)
	return err
}

// Read returns up to maxRows more rows, or io.EOF.
func (r *Reader) Read(maxRows int) (column.Batch, error) {
	if r.rowsLeft == 0 {
		return column.Batch{}, io.EOF
	}
	batch := column.Batch{Rows: int(min(int64(maxRows), r.rowsLeft)), Columns: make([]arrow.Array, len(r.columns))}
	for i, reader := range r.columns {
		err := decode(func() (err error) {
			if err = reader.load(batch.Rows); err == nil {
				batch.Columns[i], err = build(reader, batch.Rows)
			}
			return err
		})
		if err != nil {
			return column.Batch{}, r.blame(fmt.Errorf("column %q: %w", r.req.Wanted[i].Name, err))
		}
	}
	r.rowsLeft -= int64(batch.Rows)
	return batch, nil
}

// Close closes the file. Batches stay valid.
func (r *Reader) Close() error { return r.file.Close() }

func (r *Reader) blame(err error) error { return r.req.Path.Blame("data file", err) }

// decode runs work on a file's bytes. A failure, or a panic of the Parquet
// library, means damage unless the disk or a well-formed value is at fault.
func decode(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = storage.Damaged("%v", cause)
		}
	}()
	err = work()
	if _, isValue := errors.AsType[format.ValueError](err); isValue {
		return fmt.Errorf("%w: leave the column out of the query", err)
	}
	if _, isDisk := errors.AsType[*fs.PathError](err); isDisk || err == nil {
		return err
	}
	// Not wrapped: an io.EOF in the middle of a file must not pass for its end.
	return storage.Damaged("%v", err)
}

type meteredFile struct {
	file  io.ReaderAt
	meter *connector.Meter
}

func (f meteredFile) ReadAt(buffer []byte, offset int64) (int, error) {
	n, err := f.file.ReadAt(buffer, offset)
	f.meter.Bytes.Add(int64(n))
	return n, err
}
