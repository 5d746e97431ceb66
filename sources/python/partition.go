package python

import (
	"context"
	"iter"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
)

// A partition is one InputPartition of a scan whose reader is set.
type partition struct {
	scan    *scan
	index   int
	pickled []byte
}

// Read calls the reader's read() once, on a worker that it holds to the end.
func (p partition) Read(ctx context.Context, req connector.ReadRequest) iter.Seq2[arrow.RecordBatch, error] {
	return func(yield func(arrow.RecordBatch, error) bool) {
		if err := p.read(ctx, req.Meter, yield); err != nil {
			yield(nil, p.scan.failure(err))
		}
	}
}

func (p partition) read(ctx context.Context, meter *connector.Meter, yield func(arrow.RecordBatch, error) bool) error {
	decoder, err := newDecoder(p.scan.schemaMessage)
	if err != nil {
		return err
	}
	defer decoder.close()

	w, err := p.scan.workers.acquire(ctx)
	if err != nil {
		return err
	}
	defer p.scan.workers.release(w)

	meter.Requests.Add(1)
	messages := w.stream(ctx, request{
		Call: "read", Partition: p.index, Limit: p.scan.limit,
		blobs: [][]byte{p.scan.schemaMessage, p.scan.reader, p.pickled},
	})
	for message, err := range messages {
		if err != nil {
			return err
		}
		meter.Bytes.Add(int64(message.Len()))
		batch, err := decoder.decode(message)
		message.Release()
		if err != nil {
			return err
		}
		if !yield(batch, nil) {
			break
		}
	}
	return nil
}
