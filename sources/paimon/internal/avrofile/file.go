// Package avrofile reads the columns of an Avro data file a block at a time, in
// the types of the table's current schema.
package avrofile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/scant-sql/scant/sources/paimon/internal/column"
	"github.com/scant-sql/scant/sources/paimon/internal/datafile"
	"github.com/scant-sql/scant/sources/paimon/internal/format"
	"github.com/scant-sql/scant/sources/paimon/internal/storage"
)

// A Reader reads one file from start to end. Its errors name the file.
type Reader struct {
	path     storage.Path
	file     storage.File
	blocks   *container
	row      *rowDecoder
	rowsLeft int64

	block       cursor
	rowsInBlock int64
}

// Open reads the file's header.
func Open(ctx context.Context, req datafile.Request) (*Reader, error) {
	r := &Reader{path: req.Path, rowsLeft: req.Rows}
	var err error
	if r.file, err = req.Path.Open(ctx, req.Size); err != nil {
		return nil, r.path.Blame("data file", err)
	}
	if err := r.readHeader(req); err != nil {
		return nil, errors.Join(r.blame(err), r.Close())
	}
	return r, nil
}

func (r *Reader) readHeader(req datafile.Request) error {
	blocks, schema, err := openContainer(newInput(r.file, req))
	if err != nil {
		return err
	}
	root, err := parseSchema(schema)
	if err != nil {
		return err
	}
	if root.kind != "record" || req.Rows < 0 {
		return errors.New("it does not hold rows")
	}
	r.blocks = blocks
	r.row, err = newRowDecoder(root, req.Stored, req.Wanted)
	return err
}

// Read returns up to maxRows more rows, or io.EOF.
func (r *Reader) Read(maxRows int) (column.Batch, error) {
	if r.rowsLeft == 0 {
		return column.Batch{}, io.EOF
	}
	batch, err := r.read(int(min(int64(maxRows), r.rowsLeft)))
	if err != nil {
		return column.Batch{}, r.blame(err)
	}
	return batch, nil
}

// batchBytes ends a batch of wide rows early, well before 32-bit offsets could overflow.
const batchBytes = 64 << 20

func (r *Reader) read(maxRows int) (batch column.Batch, err error) {
	for decoded := 0; batch.Rows < maxRows && decoded < batchBytes; batch.Rows++ {
		for r.rowsInBlock == 0 {
			if r.rowsInBlock, r.block.rest, err = r.blocks.next(); err != nil {
				return batch, err
			}
		}
		before := len(r.block.rest)
		r.row.read(&r.block)
		decoded += before - len(r.block.rest)
		if r.rowsInBlock--; r.block.err != nil {
			return batch, r.block.err
		} else if r.rowsInBlock == 0 && len(r.block.rest) > 0 {
			return batch, errors.New("a block is longer than its rows")
		}
	}
	if r.rowsLeft -= int64(batch.Rows); r.rowsLeft == 0 && (r.rowsInBlock > 0 || !r.blocks.in.isAtEnd()) {
		return batch, errors.New("it has more rows than it was committed with")
	}
	batch.Columns, err = r.row.finishFields()
	return batch, err
}

// Close closes the file. Batches stay valid.
func (r *Reader) Close() error { return r.file.Close() }

// blame takes a failure for damage, unless the store, a well-formed value or the codec is at fault.
func (r *Reader) blame(err error) error {
	_, isStore := errors.AsType[*fs.PathError](err)
	if _, isValue := errors.AsType[format.ValueError](err); isValue {
		err = fmt.Errorf("%w: leave the column out of the query", err)
	} else if !isStore && !errors.Is(err, errUnknownCodec) {
		// Not wrapped: an io.EOF in the middle of a file must not pass for its end.
		err = storage.Damaged("%v", err)
	}
	return r.path.Blame("data file", err)
}
