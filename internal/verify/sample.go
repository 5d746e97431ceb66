package verify

import (
	"math"
	"slices"

	"github.com/scant-sql/scant/internal/display"
	"github.com/scant-sql/scant/internal/duck/sqltree"
)

const (
	// surprise is how rare a size must be to count as wrong: e^-surprise, on either
	// side, is one honest sample in a billion.
	surprise = 21.5
	// A SYSTEM sample is right if blocks of usualBlock rows explain its size, and wrong
	// if not even blocks of largestBlock do.
	usualBlock   = 2048
	largestBlock = 1 << 20
)

// judgeSample checks an answer whose rows come from samples one by one. They must be
// among those of the query without its samples, and their number must be plausible.
func (c *checker) judgeSample(query sqltree.Query, answer *table) (Finding, error) {
	whole, draws := query.Unsampled()
	shape := whole.Shape(c.isFloat)
	if len(draws) == 0 || shape.OpenRows != "" || openColumn(shape, answer.schema) != "" {
		return leftOpen("a sample"), nil
	}
	sql, err := c.render(whole)
	if err != nil {
		return Finding{}, err
	}
	reference, err := c.reference(sql)
	if err != nil {
		return Finding{}, err
	}
	m := match{
		reference: reference, answer: answer, rules: strictRules(shape, answer.schema),
		repeats: slices.ContainsFunc(draws, func(draw sqltree.Draw) bool { return draw.Replacement }),
	}
	found, err := c.compare(m)
	if err != nil {
		return Finding{}, err
	}
	finding := leftOpen("a sample")
	switch {
	case found.extra > 0:
		found.missingRows = nil
		finding = different(m, found, "With pushdown the answer has %s that no sample can give.", count(found.extra))
	case query.IsSample():
		finding = judgeSize(draws[0], reference.rows, answer.rows)
	case query.Shape(c.isFloat).Cut == nil:
		if finding, err = c.judgeJoinedSize(m, draws); finding.Verdict == Same && query.IsOrdered() {
			finding = leftOpen("a sample")
		}
	}
	if finding.Verdict == Different {
		finding.changed = c.rereads(sql, m)
	}
	return finding, err
}

// judgeSize checks a sample of size rows out of all.
func judgeSize(draw sqltree.Draw, all, size int64) Finding {
	if draw.Rows >= 0 {
		if want := min(draw.Rows, all); size != want && !draw.Blocks {
			return Finding{Verdict: Different, Reason: "With pushdown the sample has " + count(size) + ". It must have " + display.Number(want) + "."}
		}
		return sizeFinding(true, float64(size), all, size)
	}
	expected, rarity := draw.Fraction*float64(all), rarity(draw, float64(all), float64(size))
	if draw.Blocks && rarity/largestBlock <= surprise {
		if keptAll := size == all && all > 0 && draw.Fraction < 1; keptAll || rarity/usualBlock > surprise {
			return unknown("The SYSTEM sample has %s of %s, where about %s are expected. That is right only if the source's blocks are few and large.",
				display.Number(size), count(all), display.Number(int64(math.Round(expected))))
		}
		rarity = 0
	}
	return sizeFinding(rarity <= surprise, expected, all, size)
}

// rarity is the exponent of Chernoff's bound on the chance of a size this far out.
func rarity(draw sqltree.Draw, all, size float64) float64 {
	term := func(seen, expected float64) float64 {
		if seen == 0 {
			return 0
		}
		return seen * math.Log(seen/expected)
	}
	if draw.Replacement {
		return term(size, draw.Fraction*all) - size + draw.Fraction*all
	}
	expected := min(draw.Fraction, 1) * all
	return term(size, expected) + term(all-size, all-expected)
}

// judgeJoinedSize allows for joins, through which one sampled row brings many with it.
// It takes their numbers from the reference, and applies Bernstein's bound.
func (c *checker) judgeJoinedSize(m match, draws []sqltree.Draw) (Finding, error) {
	share, seeds := 1.0, map[string]bool{}
	for _, draw := range draws {
		if draw.Blocks || draw.Rows >= 0 || seeds[draw.Seed] || draw.Replacement && len(draws) > 1 {
			return leftOpen("a sample"), nil
		}
		share, seeds[draw.Seed] = share*draw.Fraction, true
	}
	var variance, heaviest float64
	for i, draw := range draws {
		weights, err := c.numbers("SELECT sum(n * n), max(n) FROM (SELECT count(*)::DOUBLE AS n FROM %s GROUP BY %s)", m.reference.name, cell(len(m.rules)+i))
		if err != nil {
			return Finding{}, err
		}
		if !draw.Replacement {
			weights[0] *= 1 - min(draw.Fraction, 1)
		}
		variance, heaviest = variance+share*weights[0], max(heaviest, weights[1])
	}
	expected, jump := share*float64(m.reference.rows), surprise*heaviest/3
	margin := jump + math.Sqrt(jump*jump+2*surprise*variance)
	if rows := float64(m.reference.rows); m.answer.rows == m.reference.rows && rows-expected <= margin && share < 1 {
		return unknown("The answer has all the %s that it would have without the sample, but so few rows are drawn from that this may be chance.", count(m.answer.rows)), nil
	}
	return sizeFinding(math.Abs(float64(m.answer.rows)-expected) <= margin, expected, m.reference.rows, m.answer.rows), nil
}

func sizeFinding(plausible bool, expected float64, all, size int64) Finding {
	text := "With pushdown the sample gives " + display.Number(size) + " of " + count(all) + ", where about " + display.Number(int64(math.Round(expected))) + " are expected."
	if plausible {
		return same("%s Each is a real row, and chance explains their number.", text)
	}
	return Finding{Verdict: Different, Reason: text + " Chance cannot explain that."}
}
