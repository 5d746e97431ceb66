package verify

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/scant-sql/scant/connector"
)

// pinned is a result that queries can read again, in its order. Its file has no name,
// so nothing is left of it however the process ends.
type pinned struct {
	file   *os.File
	schema *arrow.Schema
}

func newPinned() (*pinned, error) {
	file, err := os.CreateTemp("", "scant-")
	if err != nil {
		return nil, keepError(err)
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, keepError(errors.Join(err, file.Close()))
	}
	return &pinned{file: file}, nil
}

func keepError(err error) error { return storeError{fmt.Errorf("keep a result: %w", err)} }

// record keeps the batches as they pass.
func (p *pinned) record(schema *arrow.Schema, batches Batches) Batches {
	p.schema = schema
	return func(yield func(arrow.RecordBatch, error) bool) {
		buffer := bufio.NewWriter(p.file)
		writer := ipc.NewWriter(buffer, ipc.WithSchema(schema))
		for batch, err := range batches {
			if err == nil {
				if err = writer.Write(batch); err != nil {
					err = keepError(err)
				}
			}
			if !yield(batch, err) || err != nil {
				return
			}
		}
		if err := errors.Join(writer.Close(), buffer.Flush()); err != nil {
			yield(nil, keepError(err))
		}
	}
}

func (p *pinned) Schema() *arrow.Schema { return p.schema }

func (p *pinned) Describe() connector.Description {
	return connector.Description{Table: connector.TableName{Name: "pinned"}}
}

func (p *pinned) Partitions(context.Context) ([]connector.Partition, error) {
	return []connector.Partition{p}, nil
}

func (p *pinned) Read(ctx context.Context, _ connector.ReadRequest) Batches {
	return func(yield func(arrow.RecordBatch, error) bool) {
		reader, err := ipc.NewReader(bufio.NewReader(io.NewSectionReader(p.file, 0, math.MaxInt64)))
		if err != nil {
			yield(nil, err)
			return
		}
		defer reader.Release()
		for ctx.Err() == nil && reader.Next() {
			reader.RecordBatch().Retain()
			if !yield(reader.RecordBatch(), nil) {
				return
			}
		}
		if err := errors.Join(reader.Err(), ctx.Err()); err != nil {
			yield(nil, err)
		}
	}
}
