package verify

import (
	"fmt"
	"math"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/internal/duck/sqltree"
)

// The relative tolerances of values that floating-point aggregates feed.
const (
	doubleTolerance = 1e-10
	floatTolerance  = 1e-6
)

// strictRules allow only for rounding. An answer that passes them is right.
func strictRules(shape sqltree.Shape, schema *arrow.Schema) []rule {
	rules := make([]rule, schema.NumFields())
	for i, field := range schema.Fields() {
		freedom := shape.Column(i).Freedom
		switch {
		case !arrow.IsFloating(field.Type.ID()):
		case freedom != sqltree.Summed && freedom != sqltree.Rounded:
			rules[i].anyZero = shape.Merges
		case field.Type.ID() == arrow.FLOAT64:
			rules[i].relative = doubleTolerance
		default:
			rules[i].relative = floatTolerance
		}
	}
	return rules
}

// looseRules allow for all that can vary. An answer that fails them is wrong.
func (c *checker) looseRules(shape sqltree.Shape, schema *arrow.Schema) ([]rule, error) {
	rules := strictRules(shape, schema)
	for i := range rules {
		value := shape.Column(i)
		if value.Freedom != sqltree.Summed {
			rules[i].ignore = value.Freedom != sqltree.Fixed
			continue
		}
		bound, err := c.roundingBound(*value.Sum)
		if err != nil {
			return nil, err
		}
		rules[i].absolute, rules[i].ignore = bound, math.IsInf(bound, 0)
	}
	return rules, nil
}

// roundingBound is how far apart two sums of the same terms can be, in the worst of
// their groups: each of n additions is off by at most 2^-53 of the terms' total magnitude.
func (c *checker) roundingBound(sum sqltree.Sum) (float64, error) {
	sql, err := c.render(sum.Terms())
	if err != nil {
		return 0, err
	}
	additions := "n"
	if sum.IsMean() {
		additions = "1"
	}
	result, err := c.reference(fmt.Sprintf("SELECT coalesce(max(magnitude * %e * %s), 0) FROM (%s) AS terms(magnitude, n)", 0x1p-52, additions, sql))
	if err != nil {
		return 0, err
	}
	bound, err := c.numbers("SELECT coalesce(%s, -1) FROM %s", number(0), result.name)
	if err != nil || bound[0] < 0 {
		return math.Inf(1), err
	}
	return bound[0], nil
}
