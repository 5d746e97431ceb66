package querygen

import (
	"math/rand/v2"
	"slices"
)

// choices records the decisions that made one part of a query, and those of its own parts.
// Zero is always the simplest decision, and stands in for any that is missing. So any
// edit of the record still makes a valid query, and leaves the other parts as they were.
type choices struct {
	label  string
	values []int
	parts  []*choices
}

func (c *choices) clone() *choices {
	return &choices{c.label, slices.Clone(c.values), mapped(c.parts, (*choices).clone)}
}

// all returns the record and those of all its parts, outer ones first.
func (c *choices) all() []*choices {
	all := []*choices{c}
	for i := 0; i < len(all); i++ {
		all = append(all, all[i].parts...)
	}
	return all
}

// A chooser draws decisions at random, or else replays earlier ones. It records them either way.
type chooser struct {
	random       *rand.Rand
	replay, made *choices
}

// part starts a part of the query, and returns the function that ends it.
func (c *chooser) part(label string) func() {
	outer := *c
	others := func(parts []*choices) []*choices {
		return slices.DeleteFunc(slices.Clone(parts), func(part *choices) bool { return part.label != label })
	}
	c.replay, c.made = &choices{}, &choices{label: label}
	if replays, position := others(outer.replay.parts), len(others(outer.made.parts)); position < len(replays) {
		c.replay = replays[position]
	}
	outer.made.parts = append(outer.made.parts, c.made)
	return func() { *c = outer }
}

func (c *chooser) decide(n int, draw func() int) int {
	value, position := 0, len(c.made.values)
	if c.random != nil {
		value = draw()
	} else if position < len(c.replay.values) {
		value = c.replay.values[position] % n
	}
	c.made.values = append(c.made.values, value)
	return value
}

// below returns a number from 0 to n-1.
func (c *chooser) below(n int) int { return c.decide(n, func() int { return c.random.IntN(n) }) }

// weighted returns a position among the weights.
func (c *chooser) weighted(weights ...int) int {
	return c.decide(len(weights), func() int {
		total := 0
		for _, weight := range weights {
			total += weight
		}
		position := 0
		for drawn := c.random.IntN(total); drawn >= weights[position]; position++ {
			drawn -= weights[position]
		}
		return position
	})
}

// chance is true so many times in a hundred.
func (c *chooser) chance(percent int) bool { return c.weighted(100-percent, percent) == 1 }

func pick[T any](g *generator, items []T) T { return items[g.below(len(items))] }

// Shrink returns the shortest query that it finds, in so many tries, of which fails is still true.
func (w *World) Shrink(q Query, tries int, fails func(Query) bool) Query {
	tried := map[string]bool{}
	// try edits a copy of one part's record.
	try := func(part int, edit func(*choices)) bool {
		record := q.record.clone()
		edit(record.all()[part])
		simpler := w.generate(chooser{replay: record})
		text := simpler.String()
		if len(text) >= len(q.String()) || tried[text] || len(tried) >= tries {
			return false
		}
		if tried[text] = true; !fails(simpler) {
			return false
		}
		q = simpler
		return true
	}
	for shrunk := true; shrunk; {
		shrunk = false
		for part := 0; part < len(q.record.all()); part++ {
			for slices.ContainsFunc(edits(q.record.all()[part]), func(edit func(*choices)) bool { return try(part, edit) }) {
				if shrunk = true; part >= len(q.record.all()) {
					break
				}
			}
		}
	}
	return q
}

// edits lists the ways to simplify a part, the boldest first.
func edits(part *choices) []func(*choices) {
	all := []func(*choices){func(c *choices) { c.values, c.parts = nil, nil }}
	for _, inner := range part.all()[1:] {
		if inner.label == part.label {
			all = append(all, func(c *choices) { *c = *inner.clone() })
		}
	}
	for i, value := range part.values {
		if value > 0 {
			all = append(all, func(c *choices) { c.values[i] = 0 }, func(c *choices) { c.values[i]-- })
		}
	}
	return all
}
