package merge

import (
	"slices"

	"github.com/scant-sql/scant/sources/paimon/internal/column"
)

// denseRanks is how many possible ranks per entry make counting them slower than merging.
const denseRanks = 4

// countingSort suits keys that lie close together, such as serial numbers.
func countingSort(to, from []entry, highestRank int) {
	var arena column.Arena
	defer arena.Release()
	places := column.Make[uint32](&arena, highestRank+1)
	clear(places)
	for _, e := range from {
		places[e.rank()]++
	}
	var next uint32
	for rank, count := range places {
		places[rank], next = next, next+count
	}
	for _, e := range from {
		place := &places[e.rank()]
		to[*place] = e
		*place++
	}
}

// mergeLists merges sorted lists in pairs, back and forth between two buffers. It
// returns the one that holds the result, and then the other. It overwrites ends.
func mergeLists(from, to []entry, ends []int) (sorted, spare []entry) {
	// Lists that are in order already, such as two batches of a run, are one.
	ends = slices.DeleteFunc(ends, func(end int) bool { return end < len(from) && from[end-1] < from[end] })
	for ; len(ends) > 1; from, to = to, from {
		start, merged := 0, ends[:0]
		for pair := range slices.Chunk(ends, 2) {
			middle, end := pair[0], pair[len(pair)-1]
			mergePair(to[start:end], from[start:middle], from[middle:end])
			start, merged = end, append(merged, end)
		}
		ends = merged
	}
	return from, to
}

// lopsided is how much longer one list must be for searching it to beat stepping through it.
const lopsided = 32

// mergePair merges two lists that have no entry in common.
func mergePair(to, a, b []entry) {
	for {
		if len(a) < len(b) {
			a, b = b, a
		}
		if len(b)*lopsided <= len(a) {
			break
		}
		steps := len(b)
		lowOfA, highOfA := mergeEnds(to, a, b)
		to, a, b = to[steps:len(to)-steps], a[lowOfA:len(a)-highOfA], b[steps-lowOfA:highOfA]
	}
	for _, e := range b {
		below, _ := slices.BinarySearch(a, e)
		copy(to, a[:below])
		to[below] = e
		to, a = to[below+1:], a[below:]
	}
	copy(to, a)
}

// mergeEnds places the len(b) lowest and the len(b) highest entries, which cannot
// exhaust a or b, and says how many of each came from a. Interleaved keys defeat
// the branch predictor, so it has no branches; and each end fills the other's waits.
func mergeEnds(to, a, b []entry) (lowOfA, highOfA int) {
	i, j, k, l := 0, 0, len(a)-1, len(b)-1
	for range len(b) {
		x, y := a[i], b[j]
		to[i+j] = min(x, y)
		i, j = i+one(x < y), j+one(x >= y)

		x, y = a[k], b[l]
		to[k+l+1] = max(x, y)
		k, l = k-one(x > y), l-one(x <= y)
	}
	return i, len(a) - 1 - k
}

// one is 1 for true and 0 for false, and compiles to no branch.
func one(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
