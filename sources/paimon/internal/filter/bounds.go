package filter

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/sources/paimon/internal/column"
)

// Bounds say what one column can hold in each of some ranges of rows, such as
// files or pages.
type Bounds struct {
	// No value in range i is below Low[i] or above High[i], except perhaps a NaN,
	// which writers leave out. A NULL or NaN bound is unknown.
	Low, High arrow.Array
	// These are nil if the answer is always yes.
	MayBeNull, MayHaveValue func(i int) bool
}

// MayMatch returns a test of whether each of some ranges could hold a row that
// passes all the filters. A column without bounds may hold anything.
func MayMatch(filters []*Filter, bounds map[int]Bounds, ranges int) (func(i int) bool, error) {
	possible := make([]truthSet, ranges)
	err := all(filters).onRanges(bounds, possible)
	return func(i int) bool { return possible[i].has(yes) }, err
}

// A truthSet holds the truths that the rows of a range could have. Only yes and
// no are kept exactly, since no connective turns unknown into either.
type truthSet uint8

const anything = 1<<no | 1<<yes

func (t truth) set() truthSet       { return 1 << t }
func (s truthSet) has(t truth) bool { return s&t.set() != 0 }

// A rangeTest fills in the possible truths of each range.
type rangeTest func(bounds map[int]Bounds, possible []truthSet) error

func connectRanges(terms []condition, identity truth) rangeTest {
	return func(bounds map[int]Bounds, possible []truthSet) error {
		fill(possible, identity.set())
		term := make([]truthSet, len(possible))
		for _, test := range terms {
			if err := test.onRanges(bounds, term); err != nil {
				return err
			}
			// The identity needs every term, and its opposite only one.
			for i, set := range possible {
				possible[i] = set&term[i]&identity.set() | (set|term[i])&(yes-identity).set()
			}
		}
		return nil
	}
}

func negateRanges(test rangeTest) rangeTest {
	return func(bounds map[int]Bounds, possible []truthSet) error {
		err := test(bounds, possible)
		for i, set := range possible {
			possible[i] = set&no.set()<<yes | set&yes.set()>>yes
		}
		return err
	}
}

// A judge gives the possible truths of the values between two bounds.
type judge func(low, high arrow.Array) func(i int) truthSet

func always(set truthSet) judge {
	return func(_, _ arrow.Array) func(int) truthSet { return func(int) truthSet { return set } }
}

func (o operand) testRanges(ifNull truth, between judge) rangeTest {
	return func(bounds map[int]Bounds, possible []truthSet) error {
		b, isKnown := bounds[o.column]
		if !isKnown {
			fill(possible, anything)
			return nil
		}
		low, err := column.Widen(b.Low, o.typ)
		if err != nil {
			return err
		}
		high, err := column.Widen(b.High, o.typ)
		if err != nil {
			return err
		}
		ofValues := between(low, high)
		for i := range possible {
			possible[i] = 0
			if b.MayBeNull == nil || b.MayBeNull(i) {
				possible[i] |= ifNull.set()
			}
			if b.MayHaveValue == nil || b.MayHaveValue(i) {
				possible[i] |= ofValues(i)
			}
		}
		return nil
	}
}
