package merge

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"slices"

	"github.com/scant-sql/scant/sources/paimon/internal/column"
)

// An entry stands for a record while a slab is ordered. Its high half is a rank
// that never falls as keys rise, and its low half a column.Ref, so that ordering
// records is mostly sorting plain numbers.
type entry uint64

func newEntry(rank uint64, ref column.Ref) entry { return entry(rank<<32 | uint64(ref)) }

func (e entry) rank() uint64    { return uint64(e >> 32) }
func (e entry) ref() column.Ref { return column.Ref(e) }

// groups yields each stretch of entries that have the same rank.
func groups(entries []entry) iter.Seq[[]entry] {
	return func(yield func([]entry) bool) {
		for start, end := 0, 1; start < len(entries); start, end = end, end+1 {
			for end < len(entries) && entries[end].rank() == entries[start].rank() {
				end++
			}
			if !yield(entries[start:end]) {
				return
			}
		}
	}
}

// order lists the visible records by key and then by piece. Two have the same rank only if they have the same key.
func (s *Slab) order(arena *column.Arena) []entry {
	entries, ends := column.Make[entry](arena, s.records), make([]int, 0, len(s.pieces))
	next := 0
	for source, p := range s.pieces {
		start, first := next, column.NewRef(source, 0)
		for row := p.from; row < p.to; row++ {
			entries[next] = entry(first) + entry(row)
			next += one(!p.hides(row))
		}
		if next > start {
			ends = append(ends, next)
		}
	}
	if next == 0 {
		return nil
	}
	return s.sort(entries[:next], column.Make[entry](arena, next), ends)
}

// smallTie is how many entries of one rank are sorted by comparing their keys.
const smallTie = 12

// sort orders entries, and returns them in their own memory or in spare. They are
// given as lists that each come from one piece, and end at ends.
func (s *Slab) sort(entries, spare []entry, ends []int) []entry {
	highest, isExact := s.rank(entries, ends)
	if isExact && len(ends) > 2 && highest < denseRanks*uint64(len(entries)) {
		countingSort(spare, entries, int(highest))
		return spare
	}
	entries, spare = mergeLists(entries, spare, ends)
	if isExact {
		return entries
	}
	var rank uint64
	for tie := range groups(entries) {
		switch {
		case len(tie) == 1:
		case len(tie) <= smallTie || len(tie) == len(entries):
			slices.SortStableFunc(tie, s.compareKeys)
			for i := 1; i < len(tie); i++ {
				tie[i] = newEntry(tie[i-1].rank()+uint64(one(s.compareKeys(tie[i-1], tie[i]) != 0)), tie[i].ref())
			}
		default:
			// These keys are closer to each other than the rest, so their own ranks say more.
			copy(tie, s.sort(tie, spare[:len(tie)], pieceEnds(tie)))
		}
		for same := range groups(tie) {
			for i, e := range same {
				same[i] = newEntry(rank, e.ref())
			}
			rank++
		}
	}
	return entries
}

func pieceEnds(entries []entry) (ends []int) {
	for i := 1; i < len(entries); i++ {
		if entries[i].ref().Source() != entries[i-1].ref().Source() {
			ends = append(ends, i)
		}
	}
	return append(ends, len(entries))
}

func (s *Slab) key(e entry) key { return key{&s.pieces[e.ref().Source()].Keys, e.ref().Row()} }

func (s *Slab) compareKeys(a, b entry) int { return s.key(a).compare(s.key(b)) }

// rank gives each entry the 32 bits of its key that best tell the keys apart.
// It returns the highest rank, and whether ranks tell all the keys apart.
func (s *Slab) rank(entries []entry, ends []int) (_ uint64, isExact bool) {
	lowest, highest, start := s.key(entries[0]), s.key(entries[0]), 0
	for _, end := range ends {
		if first := s.key(entries[start]); first.compare(lowest) < 0 {
			lowest = first
		}
		if last := s.key(entries[end-1]); last.compare(highest) > 0 {
			highest = last
		}
		start = end
	}

	isText, shared := lowest.keys.offsets != nil, 0
	low, high := lowest.keys.heads[lowest.row], highest.keys.heads[highest.row]
	if isText {
		first, last := lowest.keys.whole(lowest.row), highest.keys.whole(highest.row)
		for shared < min(len(first), len(last)) && first[shared] == last[shared] {
			shared++
		}
		low, high = wordAt(first, shared), wordAt(last, shared)
	}
	shift := uint(max(bits.Len64(high-low)-32, int(lowest.keys.unusedBits)))

	var allBits uint64
	start = 0
	for _, end := range ends {
		list, keys := entries[start:end], s.key(entries[start]).keys
		if start = end; isText {
			for i, e := range list {
				list[i] = newEntry((wordAt(keys.whole(e.ref().Row()), shared)-low)>>(shift%64), e.ref())
			}
			continue
		}
		heads := keys.heads
		for i, e := range list {
			distance := heads[e.ref().Row()] - low
			list[i], allBits = newEntry(distance>>(shift%64), e.ref()), allBits|distance
		}
	}
	return (high - low) >> shift, !isText && uint(bits.TrailingZeros64(allBits)) >= shift
}

// wordAt reads eight bytes of a key, with zeros past its end.
func wordAt(key []byte, at int) uint64 {
	if at+8 <= len(key) {
		return binary.BigEndian.Uint64(key[at:])
	}
	var word uint64
	for i := at; i < len(key); i++ {
		word |= uint64(key[i]) << (uint(56-8*(i-at)) % 64)
	}
	return word
}
