// Package merge turns overlapping sorted runs of a primary-key table into its
// rows. By default the newest record of a key wins, and a key whose newest record
// is a retraction has no row.
//
//	run 0   1 a   2 b       |  4 d
//	run 1         2 B   3 c |  4 deleted   5 e
//	rows    1 a   2 B   3 c |              5 e
//
// A Cutter cuts across all the runs at one key after another, which costs a search
// in each. The slabs between cuts share no key, so they can be merged on different
// cores: each orders its records by their keys alone, and then copies the
// survivors a column at a time.
package merge

import (
	"fmt"
	"io"
	"sort"

	"github.com/scant-sql/scant/sources/paimon/internal/column"
)

// A Run yields records whose keys strictly rise, and then io.EOF.
type Run interface {
	Next() (*Records, error)
}

// maxRuns leaves a slab room for two batches of each run, and an engine's result.
const maxRuns = column.MaxRefSources/2 - 1

// A Cutter cuts runs into slabs. It holds up to two batches of each run.
type Cutter struct {
	queues []queue
	// spread is how many records the last slab had for each that it took of its densest run.
	spread float64
}

// NewCutter reads nothing yet.
func NewCutter(runs []Run) (*Cutter, error) {
	if len(runs) > maxRuns {
		return nil, fmt.Errorf("%d files overlap, and at most %d can be merged: compact the table", len(runs), maxRuns)
	}
	c := &Cutter{queues: make([]queue, len(runs)), spread: float64(len(runs))}
	for i, run := range runs {
		c.queues[i].run = run
	}
	return c, nil
}

// Next returns a slab of about that many records, or io.EOF.
func (c *Cutter) Next(records int) (*Slab, error) {
	// No run gives more than step records, so the cut is at the lowest of the keys that far on.
	step := min(int(float64(records)/c.spread)+1, column.MaxRefRows/len(c.queues))
	var cut key
	for i := range c.queues {
		q := &c.queues[i]
		if err := q.fill(step); err != nil {
			return nil, err
		}
		if reach, limits := q.reach(step); limits && (cut.keys == nil || reach.compare(cut) < 0) {
			cut = reach
		}
	}
	slab, most := new(Slab), 0
	for i := range c.queues {
		most = max(most, c.queues[i].give(slab, cut))
	}
	if most == 0 {
		return nil, io.EOF
	}
	c.spread = float64(slab.records) / float64(most)
	return slab, nil
}

// A key is one of some Keys.
type key struct {
	keys *Keys
	row  int
}

func (k key) compare(other key) int { return k.keys.Compare(k.row, other.keys, other.row) }

// A piece is the rows [from, to) of a batch.
type piece struct {
	*Records
	from, to int
}

// A queue is what has been read of a run and not yet given to a slab.
type queue struct {
	run    Run
	pieces []piece
	rows   int
	ended  bool
}

func (q *queue) fill(rows int) error {
	for !q.ended && q.rows < rows && len(q.pieces) < 2 {
		batch, err := q.run.Next()
		if q.ended = err == io.EOF; err == nil {
			q.pieces, q.rows = append(q.pieces, piece{batch, 0, batch.Rows}), q.rows+batch.Rows
		} else if !q.ended {
			return err
		}
	}
	return nil
}

// reach returns the key that many rows on, or the last one read. A run that ends sooner sets no limit.
func (q *queue) reach(rows int) (_ key, limits bool) {
	if q.ended && q.rows <= rows {
		return key{}, false
	}
	p, ahead := q.pieces[0], min(rows, q.rows)-1
	if first := p.to - p.from; ahead >= first {
		p, ahead = q.pieces[1], ahead-first
	}
	return key{&p.Keys, p.from + ahead}, true
}

// give moves the records up to and including a key, or all if there is none, and counts them.
func (q *queue) give(slab *Slab, cut key) (given int) {
	left := q.pieces[:0]
	for _, p := range q.pieces {
		rows := p.to - p.from
		if cut.keys != nil {
			rows = sort.Search(rows, func(i int) bool { return cut.compare(key{&p.Keys, p.from + i}) < 0 })
		}
		if rows > 0 {
			slab.pieces = append(slab.pieces, piece{p.Records, p.from, p.from + rows})
		}
		if p.from += rows; p.from < p.to {
			left = append(left, p)
		}
		given += rows
	}
	clear(q.pieces[len(left):])
	q.pieces, q.rows, slab.records = left, q.rows-given, slab.records+given
	return given
}
