package engine

import (
	"errors"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/sources/paimon/internal/merge"
)

var errPartialDelete = errors.New("a partial-update table holds a delete, which Paimon refuses too: " +
	"set its option ignore-delete, partial-update.remove-record-on-delete or a sequence group")

func (e *partialUpdate) Fold(groups merge.Groups) (merge.Folded, error) {
	p := partialPlan{partialUpdate: e, kinds: groups.Kinds, ungrouped: make([]step, groups.Rows)}
	for _, group := range e.groups {
		t := track{steps: make([]step, groups.Rows), removesRow: group.removesRow}
		for _, i := range group.sequence {
			t.sequence = append(t.sequence, groups.Columns[i])
		}
		t.compare = compareRows(t.sequence)
		p.tracks = append(p.tracks, t)
	}
	kinds := make([]int8, len(groups.Starts)-1)
	var rows []int32
	for key := range kinds {
		if row := groups.Starts[key]; groups.Starts[key+1] == row+1 {
			p.loadRow(row)
			kinds[key] = groups.Kinds[row]
			continue
		}
		rows = visible(rows[:0], &groups, key, e.looksUp)
		var err error
		if kinds[key], err = p.planKey(rows); err != nil {
			return merge.Folded{}, err
		}
	}
	return foldColumns(groups, e.functions, func(column int) []step {
		if at := e.groupOf[column]; at >= 0 {
			return p.tracks[at].steps
		}
		return p.ungrouped
	}, kinds)
}

// partialPlan is the first pass of one fold.
type partialPlan struct {
	*partialUpdate
	kinds     []int8
	ungrouped []step
	tracks    []track
}

// A track follows one sequence group through the records.
type track struct {
	sequence   []arrow.Array
	compare    func(a, b int32) int
	removesRow bool
	steps      []step
	// newest is the record whose sequence the row now has, or -1.
	newest int32
}

// planKey gives steps to the records of one key, and returns the kind of the result.
func (p *partialPlan) planKey(rows []int32) (int8, error) {
	for i := range p.tracks {
		p.tracks[i].newest = -1
	}
	if merge.Retracts(p.kinds[rows[0]]) {
		p.loadRow(rows[0])
	}
	added, removed := false, false
	for _, row := range rows {
		removed = false
		switch kind := p.kinds[row]; {
		case !merge.Retracts(kind):
			added, p.ungrouped[row] = true, add
			p.advance(row, add)
		case p.ignoresDelete:
		case p.hasGroups:
			removed = kind == merge.Delete && slices.ContainsFunc(p.tracks, func(t track) bool {
				return t.removesRow && t.isSet(row) && t.takes(row)
			})
			if !removed {
				p.advance(row, retract)
			}
		case p.removesOnDelete:
			removed = kind == merge.Delete
		default:
			return 0, errPartialDelete
		}
		if removed {
			p.loadRow(row)
		}
	}
	if removed || !added {
		return merge.Delete, nil
	}
	return merge.Insert, nil
}

// loadRow sets every column to a record's value.
func (p *partialPlan) loadRow(row int32) {
	p.ungrouped[row] = load
	for i := range p.tracks {
		p.tracks[i].steps[row], p.tracks[i].newest = load, row
	}
}

// advance gives a record to each group for which it has a sequence.
func (p *partialPlan) advance(row int32, action step) {
	for i := range p.tracks {
		switch t := &p.tracks[i]; {
		case !t.isSet(row):
		case t.takes(row):
			t.steps[row] |= action
			t.newest = row
		default:
			t.steps[row] |= action | late
		}
	}
}

func (t *track) isSet(row int32) bool {
	return slices.ContainsFunc(t.sequence, func(values arrow.Array) bool { return values.IsValid(int(row)) })
}

func (t *track) takes(row int32) bool { return t.newest < 0 || t.compare(row, t.newest) >= 0 }

// overwrite folds a column of a sequence group that has no function. A retraction
// clears it, unless it is part of the sequence.
func overwrite(isSequence bool) folder {
	return func(in records) (arrow.Array, error) {
		return in.pick(func(state, row int32, s step) int32 {
			switch {
			case s&late != 0:
				return state
			case s&retract != 0 && !isSequence:
				return none
			}
			return row
		})
	}
}
