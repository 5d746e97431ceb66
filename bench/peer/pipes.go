package peer

import (
	"errors"
	"io"
	"math"
	"strconv"
	"sync"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/scant-sql/scant/bench/data"
	"github.com/scant-sql/scant/bench/race"
	"github.com/scant-sql/scant/bench/rig"
	"github.com/scant-sql/scant/bench/score"
)

// BareName is the name of the contender that [Bare] returns.
const BareName = "the bare generator"

// Bare is a Python source's generator with no engine: a warm process for each partition, which
// writes Arrow IPC to a pipe. The bytes are decoded only to check them once.
// Tuples are packed only for that check, and otherwise dropped.
func Bare(b *rig.Bench, p data.Products, totals []string) race.Contender {
	var pipes []*pipe
	start := sync.OnceValue(func() error {
		var sum data.ProductSum
		for index := range p.Partitions {
			child, err := b.Start(b.Script(b.Python, "pipe.py", append([]string{strconv.Itoa(index)}, p.Arguments()...)...))
			if err != nil {
				return err
			}
			pipes = append(pipes, &pipe{Child: child})
			if err := pipes[index].decode(&sum); err != nil {
				return err
			}
			if p.Table == "tuples" {
				pipes[index].streamBytes = 1 // It says only that it is done.
			}
		}
		return race.SameRows(sum.Totals(), totals)
	})
	return race.Contender{Name: BareName, Role: score.Limit, Start: start, Run: race.Timed(func() error { return drain(pipes) })}
}

type pipe struct {
	*rig.Child
	streamBytes int64
	buffer      [1 << 20]byte
}

// drain has every process write its stream at once, and throws the bytes away.
func drain(pipes []*pipe) error {
	errs := make([]error, len(pipes))
	var readers sync.WaitGroup
	for i, p := range pipes {
		readers.Go(func() { errs[i] = p.drain() })
	}
	readers.Wait()
	return errors.Join(errs...)
}

// decode adds one stream's rows to sum, and learns the stream's length.
func (p *pipe) decode(sum *data.ProductSum) error {
	if err := p.Ask("check"); err != nil {
		return err
	}
	counted := &io.LimitedReader{R: p.Output, N: math.MaxInt64}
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
			sum.Add(data.Product{
				ID: int(ids.Value(i)), Name: names.Value(i), Price: prices.Value(i), Quantity: int(quantities.Value(i)), Active: actives.Value(i),
			})
		}
	}
	p.streamBytes = math.MaxInt64 - counted.N
	return stream.Err()
}

func (p *pipe) drain() error {
	err := p.Ask("")
	for left := p.streamBytes; left > 0 && err == nil; {
		var n int
		n, err = p.Output.Read(p.buffer[:])
		left -= int64(n)
	}
	return err
}
