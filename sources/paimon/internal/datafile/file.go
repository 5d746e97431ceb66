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
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"golang.org/x/sync/errgroup"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/paimon/internal/column"
	"github.com/scant-sql/scant/sources/paimon/internal/filter"
	"github.com/scant-sql/scant/sources/paimon/internal/format"
	"github.com/scant-sql/scant/sources/paimon/internal/storage"
)

// Request says what to read, and what the manifest promises of the file.
type Request struct {
	Path storage.Path
	Size int64
	// Rows may be format.UnknownRows.
	Rows int64
	// Commit tells the file from any other that ever has its path, and so lets its footer be kept. It may be empty.
	Commit string
	// Stored is the schema with which the file was written.
	Stored format.Fields
	// Wanted are matched to Stored by id, and are all NULL where there is no match.
	// Each change of type must have passed cast.Check.
	Wanted format.Fields
	// IsForeign says that the file may lack stored fields, or hold them in narrower types.
	IsForeign bool
	Meter     *connector.Meter

	// Filters let the reader skip row groups and pages in which no row passes them
	// all. They know Wanted[i] as Positions[i], where there is one.
	Filters   []*filter.Filter
	Positions []int

	// IsEager says that the whole file will probably be read.
	IsEager bool
	// AheadBytes is about how much of a remote file may be held before it is decoded.
	AheadBytes int64
	// Workers is how many columns may be decoded at once.
	Workers int
}

// A Batch is consecutive rows of a file.
type Batch struct {
	column.Batch
	// First is the position of the first row in the file.
	First int64
}

// A Reader reads one file from start to end. Its errors name the file.
type Reader struct {
	req     Request
	source  *source
	columns []columnReader

	// mayMatch rules row groups out.
	mayMatch  func(group int) bool
	nextGroup int
	// The current row group has these positions in the file.
	group span
	// rows are those of the current row group that are still to be read.
	rows     []span
	rowsRead int64
	// rowBytes is the mean size of what is read of a row, once decompressed.
	rowBytes int64
}

// Open reads the file's footer. The reader must be closed.
func Open(ctx context.Context, req Request) (*Reader, error) {
	in, err := openInput(ctx, req)
	if err != nil {
		return nil, req.Path.Blame("data file", err)
	}
	r := &Reader{req: req, source: &source{input: in, isForeign: req.IsForeign}}
	if err := decode(r.readFooter); err != nil {
		return nil, errors.Join(r.blame(err), r.Close())
	}
	return r, nil
}

func (r *Reader) readFooter() error {
	footer, err := r.source.input.readFooter(r.req)
	if err != nil {
		return err
	}
	var groupRows int64
	for _, group := range footer.RowGroups {
		if groupRows += group.NumRows; group.NumRows < 0 || groupRows < 0 {
			return errors.New("a row group has an impossible number of rows")
		}
	}
	if r.req.Rows != format.UnknownRows && footer.NumRows != r.req.Rows {
		return fmt.Errorf("it counts %d rows, but was committed with %d", footer.NumRows, r.req.Rows)
	} else if groupRows != footer.NumRows {
		return fmt.Errorf("it counts %d rows, but its row groups have %d", footer.NumRows, groupRows)
	}
	layout, err := pqarrow.NewSchemaManifest(footer.Schema, nil, &pqarrow.ArrowReadProperties{})
	if err != nil {
		return err
	}
	r.source.footer = footer
	if r.columns, err = r.source.openFields(layout.Fields, r.req.Stored, r.req.Wanted); err != nil {
		return err
	}
	r.mayMatch, err = r.matchGroups()
	return err
}

// wideRow is the size in bytes beyond which a batch has fewer rows, so that it takes no more memory.
const wideRow = 512

// Read returns from one to maxRows more rows, or io.EOF. Their memory may come from arena.
func (r *Reader) Read(maxRows int, arena *column.Arena) (Batch, error) {
	for len(r.rows) == 0 {
		if r.nextGroup == len(r.source.footer.RowGroups) {
			return Batch{}, io.EOF
		}
		if err := decode(r.startGroup); err != nil {
			return Batch{}, r.blame(err)
		}
	}
	count := max(int64(maxRows)*wideRow/max(r.rowBytes, wideRow), 1)
	rows := span{r.rows[0].start, min(r.rows[0].start+count, r.rows[0].end)}
	if r.rows[0].start = rows.end; r.rows[0].size() == 0 {
		r.rows = r.rows[1:]
	}
	r.rowsRead += rows.size()

	columns := make([]arrow.Array, len(r.columns))
	err := r.eachColumn(func(i int) error {
		err := decode(func() (err error) {
			if err = r.columns[i].load(rows, arena); err == nil {
				columns[i], err = build(r.columns[i], int(rows.size()))
			}
			return err
		})
		if err != nil {
			return r.blame(fmt.Errorf("column %q: %w", r.req.Wanted[i].Name, err))
		}
		return nil
	})
	return Batch{column.Batch{Rows: int(rows.size()), Columns: columns}, r.group.start + rows.start}, err
}

func (r *Reader) eachColumn(work func(i int) error) error {
	var workers errgroup.Group
	// Columns of a remote file wait for their requests together.
	if !r.source.input.isRemote {
		workers.SetLimit(max(r.req.Workers, 1))
	}
	for i := range r.columns {
		if r.source.input.isRemote || r.req.Workers > 1 {
			workers.Go(func() error { return work(i) })
		} else if err := work(i); err != nil {
			return err
		}
	}
	return workers.Wait()
}

// startGroup chooses the rows of the next row group, and asks for their first pages.
func (r *Reader) startGroup() (err error) {
	index := r.nextGroup
	r.nextGroup++
	r.group = span{r.group.end, r.group.end + r.source.footer.RowGroups[index].NumRows}
	if r.group.size() == 0 || !r.mayMatch(index) {
		return nil
	}
	rows, pages, err := r.matchPages(index)
	if err != nil || len(rows) == 0 {
		return err
	}
	streams, bytes := make([]*stream, len(r.source.leaves)), int64(0)
	for i, leaf := range r.source.leaves {
		if err := leaf.startGroup(index, pages[leaf], rows); err != nil {
			return err
		}
		streams[i], bytes = &leaf.pages.stream, bytes+leaf.pages.plainSize
	}
	r.source.input.startStreams(streams, r.group.size(), r.rowsRead, r.req)
	r.rows, r.rowBytes = rows, bytes/r.group.size()
	return nil
}

// Close ends all requests and closes the file. Batches stay valid.
func (r *Reader) Close() error {
	for _, leaf := range r.source.leaves {
		leaf.pages.memory.Release()
	}
	return r.source.input.close()
}

func (r *Reader) blame(err error) error { return r.req.Path.Blame("data file", err) }

// A refusal names a part of Parquet that cannot be read.
type refusal string

func (r refusal) Error() string {
	return string(r) + " is not supported: rewrite the file with Parquet's usual settings"
}

// decode runs work on a file's bytes. A failure, or a panic, means damage unless
// the store, a well-formed value or a missing feature is at fault.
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
	if _, isRefusal := errors.AsType[refusal](err); isRefusal {
		return err
	}
	if _, isStore := errors.AsType[*fs.PathError](err); isStore || err == nil {
		return err
	}
	// Not wrapped: an io.EOF in the middle of a file must not pass for its end.
	return storage.Damaged("%v", err)
}
