package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"sync"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
)

// pipes is the source's generator with no engine: a warm process for each partition,
// which writes Arrow IPC to a pipe. The bytes are decoded only to check them once.
type pipes []*pipe

type pipe struct {
	*child
	streamBytes int64
	buffer      [1 << 20]byte
}

func startPipes(ctx context.Context, c config, p products) (pipes, error) {
	var all pipes
	var sum totals
	for index := range p.partitions {
		started, err := startChild(script(ctx, c.python, "pipe.py", append([]string{strconv.Itoa(index)}, p.arguments()...)...))
		if err == nil {
			all = append(all, &pipe{child: started})
			err = all[index].decode(&sum)
		}
		if err != nil {
			all.close()
			return nil, fmt.Errorf("the bare generator: %w", err)
		}
	}
	if want := p.totals(); sum != want {
		all.close()
		return nil, fmt.Errorf("the bare generator's totals are %s, and must be %s", sum, want)
	}
	return all, nil
}

// drain has every process write its stream at once, and throws the bytes away.
func (all pipes) drain() error {
	errs := make([]error, len(all))
	var readers sync.WaitGroup
	for i, p := range all {
		readers.Go(func() { errs[i] = p.drain() })
	}
	readers.Wait()
	return errors.Join(errs...)
}

func (all pipes) close() {
	for _, p := range all {
		p.close()
	}
}

// decode adds one stream's rows to sum, and learns the stream's length.
func (p *pipe) decode(sum *totals) error {
	if err := p.ask(""); err != nil {
		return err
	}
	counted := &io.LimitedReader{R: p.output, N: math.MaxInt64}
	stream, err := ipc.NewReader(counted)
	if err != nil {
		return err
	}
	defer stream.Release()
	for stream.Next() {
		columns := stream.RecordBatch().Columns()
		ids, names, prices := columns[0].(*array.Int64), columns[1].(*array.String), columns[2].(*array.Float64)
		quantities, actives := columns[3].(*array.Int32), columns[4].(*array.Boolean)
		for i := range ids.Len() {
			sum.add(product{int(ids.Value(i)), names.Value(i), prices.Value(i), int(quantities.Value(i)), actives.Value(i)})
		}
	}
	p.streamBytes = math.MaxInt64 - counted.N
	return stream.Err()
}

func (p *pipe) drain() error {
	err := p.ask("")
	for left := p.streamBytes; left > 0 && err == nil; {
		var n int
		n, err = p.output.Read(p.buffer[:])
		left -= int64(n)
	}
	return err
}
