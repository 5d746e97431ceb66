package merge

import (
	"cmp"
	"math"
	"slices"

	"github.com/scant-sql/scant/sources/paimon/internal/column"
)

// Rules say what becomes of the records of a key.
type Rules struct {
	// Engine is nil for deduplicate.
	Engine Engine
	// IgnoreDelete makes deduplicate pass over retractions.
	IgnoreDelete bool
	// KeepDeletes makes a row of a result that is a retraction.
	KeepDeletes bool
}

// A Slab is all the records of a range of keys. A column.Ref names one by its piece and row.
type Slab struct {
	pieces  []piece
	records int
}

// Records counts the slab's records, hidden ones included.
func (s *Slab) Records() int { return s.records }

// Release frees the batches that end in the slab. Earlier slabs may hold their
// first rows, so it and all those must have been merged.
func (s *Slab) Release() {
	for _, p := range s.pieces {
		if p.to == p.Rows {
			p.Arena.Release()
		}
	}
}

// Merge returns the slab's rows in key order, perhaps none. They share no memory
// with the records. Different slabs may be merged at the same time.
func (s *Slab) Merge(rules Rules) (Rows, error) {
	arena := new(column.Arena)
	defer arena.Release()

	// Records of one key come out in the order of their pieces, which is often their age.
	slices.SortStableFunc(s.pieces, func(a, b piece) int { return cmp.Compare(a.Sequence, b.Sequence) })
	sources := make([]*Records, len(s.pieces), len(s.pieces)+1)
	for i, p := range s.pieces {
		sources[i] = p.Records
	}
	inAgeOrder := !s.has(func(p piece) bool { return p.Versions != nil || p.Sequences != nil })
	skipsDeletes := rules.IgnoreDelete && s.has(func(p piece) bool { return p.Kinds != nil })
	if inAgeOrder && rules.Engine == nil && !skipsDeletes {
		if refs, isDense := s.newestByKey(arena); isDense {
			return copyRows(sources, refs, rules.KeepDeletes)
		}
	}

	entries := s.order(arena)
	if !inAgeOrder {
		s.sortByAge(entries)
	}
	refs := column.Make[column.Ref](arena, len(entries))
	switch {
	case rules.Engine != nil:
		var err error
		if sources, refs, err = fold(rules.Engine, sources, entries, refs[:0]); err != nil {
			return Rows{}, err
		}
	case skipsDeletes:
		refs = newestAdditions(sources, entries, refs[:0])
	default:
		refs = newest(entries, refs)
	}
	return copyRows(sources, refs, rules.KeepDeletes)
}

func (s *Slab) has(test func(piece) bool) bool { return slices.ContainsFunc(s.pieces, test) }

// sortByAge orders the records of each key: by sequence.field, then by sequence
// number, and then a retraction is older than an addition.
func (s *Slab) sortByAge(entries []entry) {
	older := func(a, b entry) int {
		first, i, second, j := s.pieces[a.ref().Source()], a.ref().Row(), s.pieces[b.ref().Source()], b.ref().Row()
		if first.Versions != nil {
			if order := first.Versions.Compare(i, second.Versions, j); order != 0 {
				return order
			}
		}
		if order := cmp.Compare(first.sequence(i), second.sequence(j)); order != 0 {
			return order
		}
		return one(Retracts(second.kind(j))) - one(Retracts(first.kind(i)))
	}
	for group := range groups(entries) {
		if len(group) > 1 {
			slices.SortStableFunc(group, older)
		}
	}
}

// newest picks the last record of each key.
func newest(entries []entry, refs []column.Ref) []column.Ref {
	if len(entries) == 0 {
		return nil
	}
	keys, previous := 0, entries[0]
	for _, e := range entries {
		keys += one(e.rank() != previous.rank())
		refs[keys], previous = e.ref(), e
	}
	return refs[:keys+1]
}

// newestByKey is newest with no sorting, for numbers that lie close together. Each
// possible key has a slot, in which the records of later pieces overwrite the others.
func (s *Slab) newestByKey(arena *column.Arena) (_ []column.Ref, isDense bool) {
	shift := s.pieces[0].Keys.unusedBits % 64
	low, high := uint64(math.MaxUint64), uint64(0)
	for _, p := range s.pieces {
		low, high = min(low, p.Keys.heads[p.from]>>shift), max(high, p.Keys.heads[p.to-1]>>shift)
	}
	if s.pieces[0].Keys.offsets != nil || high-low >= denseRanks*uint64(s.records) {
		return nil, false
	}
	// A slot holds one more than its ref, so that zero is none.
	slots := column.Make[column.Ref](arena, int(high-low)+1)
	clear(slots)
	for source, p := range s.pieces {
		first, hidden := column.NewRef(source, p.from)+1, p.Hidden
		for i, head := range p.Keys.heads[p.from:p.to] {
			if hidden == nil || !hidden[p.from+i] {
				slots[head>>shift-low] = first + column.Ref(i)
			}
		}
	}
	keys := 0
	for _, slot := range slots {
		slots[keys] = slot - 1
		keys += one(slot != 0)
	}
	return slots[:keys], true
}

// newestAdditions picks each key's last record that is no retraction. As in Java
// Paimon, a key's only record is its result whatever its kind.
func newestAdditions(sources []*Records, entries []entry, refs []column.Ref) []column.Ref {
	for group := range groups(entries) {
		for _, e := range slices.Backward(group) {
			if len(group) == 1 || !Retracts(kindOf(sources, e.ref())) {
				refs = append(refs, e.ref())
				break
			}
		}
	}
	return refs
}

// fold passes keys through an engine, whose result becomes one more source.
func fold(engine Engine, sources []*Records, entries []entry, refs []column.Ref) ([]*Records, []column.Ref, error) {
	input := Groups{Starts: []int32{0}}
	var records []column.Ref
	for group := range groups(entries) {
		if len(group) == 1 {
			refs = append(refs, group[0].ref())
			continue
		}
		refs = append(refs, column.NewRef(len(sources), len(input.Starts)-1))
		for _, e := range group {
			records = append(records, e.ref())
			input.Kinds = append(input.Kinds, kindOf(sources, e.ref()))
			input.Levels = append(input.Levels, sources[e.ref().Source()].Level)
		}
		input.Starts = append(input.Starts, int32(len(records)))
	}
	if len(records) == 0 {
		return sources, refs, nil
	}
	var err error
	if input.Batch, err = column.Take(nil, batches(sources), records); err != nil {
		return nil, nil, err
	}
	folded, err := engine.Fold(input)
	return append(sources, &Records{Batch: folded.Batch, Kinds: folded.Kinds}), refs, err
}

// copyRows copies the results that are rows.
func copyRows(sources []*Records, refs []column.Ref, keepDeletes bool) (rows Rows, err error) {
	if slices.ContainsFunc(sources, func(source *Records) bool { return source.Kinds != nil }) {
		results := refs
		refs = refs[:0]
		for _, ref := range results {
			if kind := kindOf(sources, ref); keepDeletes && kind != Nothing {
				refs, rows.Kinds = append(refs, ref), append(rows.Kinds, kind)
			} else if kind == Insert || kind == UpdateAfter {
				refs = append(refs, ref)
			}
		}
	}
	if len(refs) > 0 {
		rows.Arena = new(column.Arena)
		rows.Batch, err = column.Take(rows.Arena, batches(sources), refs)
	}
	return rows, err
}

func kindOf(sources []*Records, ref column.Ref) int8 { return sources[ref.Source()].kind(ref.Row()) }

func batches(sources []*Records) []column.Batch {
	all := make([]column.Batch, len(sources))
	for i, source := range sources {
		all[i] = source.Batch
	}
	return all
}
