package sqldb

import (
	"slices"

	"github.com/scant-sql/scant/connector"
)

// joinSides is what a join's estimate rests on.
type joinSides struct {
	left, right float64
	// both has the columns and keys of the left side and then the right.
	both  estimate
	split int
	// values are the keys' values on each side, and ops compare them.
	values [2][]connector.Expr
	ops    []connector.CompareOp
	others []connector.Expr
}

func (step joinStep) sides(left *scan) joinSides {
	l, r := left.estimate, step.right.estimate
	j := joinSides{left: l.rows, right: r.rows, split: len(l.columns)}
	j.both = estimate{columns: slices.Concat(l.columns, r.columns), keys: slices.Clone(l.keys)}
	for _, key := range r.keys {
		key.columns = slices.Clone(key.columns)
		for i := range key.columns {
			key.columns[i] += j.split
		}
		j.both.keys = append(j.both.keys, key)
	}
	for _, condition := range step.on {
		if key, ok := keyOf(condition, j.split, len(j.both.columns)); ok {
			j.values[0], j.values[1] = append(j.values[0], key.values[0]), append(j.values[1], key.values[1])
			j.ops = append(j.ops, key.op)
		} else {
			j.others = append(j.others, condition)
		}
	}
	return j
}

func (j joinSides) estimate(typ connector.JoinType) estimate {
	result := j.both
	matches := scaled(j.matches(), j.both.share(j.others))
	switch typ {
	case connector.InnerJoin:
		result.rows = matches
	case connector.LeftJoin:
		result.rows = max(matches, j.left)
	case connector.RightJoin:
		result.rows = max(matches, j.right)
	case connector.FullJoin:
		result.rows = max(matches, j.left, j.right)
	default:
		share := unknownShare
		if j.left > 0 && j.right > 0 {
			share = min(1, matches/j.left)
		}
		if typ == connector.AntiJoin {
			share = max(patternShare, 1-share)
		}
		result.rows, result.columns = scaled(j.left, share), result.columns[:j.split]
		result.keys = slices.DeleteFunc(result.keys, func(key keyDomain) bool { return key.columns[0] >= j.split })
	}
	return result
}

// matches guesses the pairs of rows whose keys are equal.
func (j joinSides) matches() float64 {
	if j.left > 0 && j.right > 0 {
		if share, known := j.keyShare(); known {
			return scaled(j.left*j.right, share)
		}
	}
	return max(j.left, j.right)
}

// uniqueSize is the domain of a side's key that the join's keys cover, or zero.
func (j joinSides) uniqueSize() float64 {
	return max(j.both.keySize(j.values[0]), j.both.keySize(j.values[1]))
}

// keyShare is the share of all pairs of rows whose keys are equal.
func (j joinSides) keyShare() (share float64, known bool) {
	if len(j.ops) == 0 {
		return 1, true
	}
	left, right := j.both.spreads(j.values[0]), j.both.spreads(j.values[1])
	if size := j.uniqueSize(); size > 0 {
		for _, column := range slices.Concat(left, right) {
			size = max(size, column.domain())
		}
		return 1 / size, true
	}
	domain := max(jointDomain(left), jointDomain(right))
	if domain == 0 {
		return 0, false
	}
	share = 1 / domain
	// A few frequent values can make far more pairs than all the others.
	frequent := 1.0
	for i, op := range j.ops {
		l, r := left[i].stats(), right[i].stats()
		share *= (1 - l.NullShare) * (1 - r.NullShare)
		var pairs float64
		if op == connector.NotDistinct {
			pairs = l.NullShare * r.NullShare
		}
		if left[i].isWhole() && right[i].isWhole() {
			for value, common := range l.histogram().Common {
				pairs += common * r.histogram().Common[value]
			}
		}
		frequent *= pairs
	}
	return max(share, frequent), true
}

// isWhole reports whether the origin's common values are still the column's.
func (s spread) isWhole() bool { return !s.derived && s.kept == 1 }
