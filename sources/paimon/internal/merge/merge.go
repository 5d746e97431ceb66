// Package merge turns overlapping sorted runs of a primary-key table into its
// rows, by the deduplicate engine: the newest record of a key wins, and a key
// whose newest record is a retraction has no row.
//
//	run 0   1 a   2 b         4 d
//	run 1         2 B   3 c   4 deleted
//	rows    1 a   2 B   3 c
//
// It works in two steps. A tournament over the keys alone notes which spans of
// which batches survive, and then each column is copied by those notes.
package merge

import (
	"io"
	"sort"

	"github.com/scant-sql/scant/sources/paimon/internal/column"
)

// A Run yields records whose keys strictly rise, and then io.EOF.
type Run interface {
	Next() (*Records, error)
}

// streakToGallop is how many keys in a row one run must win before the merge
// searches for the end of its lead instead of playing for each key.
const streakToGallop = 4

// A Merger merges runs. It holds about two batches of each.
type Merger struct {
	tournament
	ignoreDelete bool

	// The output that is being noted.
	sources []column.Batch
	spans   []column.Span
	rows    int
}

// New reads the first batch of each of one or more runs. With ignoreDelete,
// retractions count for nothing.
func New(runs []Run, ignoreDelete bool) (*Merger, error) {
	m := &Merger{tournament: tournament{cursors: make([]cursor, len(runs))}, ignoreDelete: ignoreDelete}
	for i, run := range runs {
		m.cursors[i].run = run
		if err := m.load(&m.cursors[i]); err != nil {
			return nil, err
		}
	}
	m.start()
	return m, nil
}

// Next returns up to maxRows more rows in key order, or io.EOF. It may return
// none while more are to come.
func (m *Merger) Next(maxRows int) (column.Batch, error) {
	if m.winner().batch == nil {
		return column.Batch{}, io.EOF
	}
	m.startOutput()
	// Where few records survive, stopping early bounds the batches that are held.
	maxSources := 2*len(m.cursors) + 1
	var leader *cursor
	for streak := 0; m.rows < maxRows && len(m.sources) <= maxSources && m.winner().batch != nil; streak++ {
		if winner := m.winner(); winner != leader {
			leader, streak = winner, 0
		} else if streak >= streakToGallop {
			streak = 0
			if lead := m.lead(maxRows - m.rows); lead > 0 {
				if err := m.takeLead(lead); err != nil {
					return column.Batch{}, err
				}
				continue
			}
		}
		if err := m.takeKey(); err != nil {
			return column.Batch{}, err
		}
	}
	if m.rows == 0 {
		return column.Batch{}, nil
	}
	return column.Gather(m.sources, m.spans)
}

func (m *Merger) startOutput() {
	clear(m.sources)
	m.sources, m.spans, m.rows = m.sources[:0], m.spans[:0], 0
	for i := range m.cursors {
		if c := &m.cursors[i]; c.batch != nil {
			m.addSource(c)
		}
	}
}

func (m *Merger) addSource(c *cursor) {
	c.source = int32(len(m.sources))
	m.sources = append(m.sources, c.batch.Batch)
}

func (m *Merger) load(c *cursor) error {
	batch, err := c.run.Next()
	if err == io.EOF {
		c.batch = nil
		return nil
	} else if err != nil {
		return err
	}
	c.batch, c.row = batch, 0
	m.addSource(c)
	return nil
}

// advance moves the winner past some records of its batch.
func (m *Merger) advance(rows int) error {
	c := m.winner()
	if c.row += rows; c.row == c.batch.Rows {
		if err := m.load(c); err != nil {
			return err
		}
	}
	m.replay()
	return nil
}

// takeKey consumes every record of the lowest key, and notes its row if it has one.
func (m *Merger) takeKey() error {
	head, newest := m.nodes[0].head, m.winner().record
	for {
		if err := m.advance(1); err != nil {
			return err
		}
		next := m.winner()
		if m.nodes[0].head != head || next.batch == nil || next.compareKey(newest) != 0 {
			break
		}
		if m.replaces(next.record, newest) {
			newest = next.record
		}
	}
	if !newest.retracts() {
		m.note(newest.source, newest.row, 1)
	}
	return nil
}

func (m *Merger) replaces(challenger, holder record) bool {
	if m.ignoreDelete && challenger.retracts() != holder.retracts() {
		return holder.retracts()
	}
	return challenger.newerThan(holder)
}

// lead counts the winner's records, in its batch and up to most, that are below every other run's key.
func (m *Merger) lead(most int) int {
	winner, rival := m.winner(), m.runnerUp()
	most = min(most, winner.batch.Rows-winner.row)
	if rival == nil {
		return most
	}
	return sort.Search(most, func(i int) bool {
		return winner.batch.Keys.Compare(winner.row+i, &rival.batch.Keys, rival.row) >= 0
	})
}

// takeLead consumes records that are alone with their keys, and notes them in bulk.
func (m *Merger) takeLead(rows int) error {
	c := m.winner()
	start, end := c.row, c.row+rows
	for row := start; c.batch.Kinds != nil && row < end; row++ {
		if c.batch.retracts(row) {
			m.note(c.source, start, row-start)
			start = row + 1
		}
	}
	m.note(c.source, start, end-start)
	return m.advance(rows)
}

func (m *Merger) note(source int32, start, rows int) {
	if rows > 0 {
		m.spans = append(m.spans, column.Span{Source: source, Start: int32(start), Rows: int32(rows)})
		m.rows += rows
	}
}
