package verify

import (
	"iter"
	"slices"

	"github.com/scant-sql/scant/internal/pushdown"
)

// findCulprits returns a smallest set of offers without which the difference goes
// away, or none if it stays even without any.
//
// Turning one offer off also keeps back those that would follow it, which would cure
// their faults too. So the last offer that cures is the one to blame.
func (c *checker) findCulprits(sources iter.Seq[string]) (pushdown.Disabled, error) {
	var offers pushdown.Disabled
	for _, rule := range pushdown.Rules {
		for _, source := range slices.Sorted(sources) {
			offers = append(offers, pushdown.Use{Source: source, Rule: rule})
		}
	}
	for _, offer := range slices.Backward(offers) {
		if cured, err := c.cures(pushdown.Disabled{offer}); err != nil || cured {
			return pushdown.Disabled{offer}, err
		}
	}

	if cured, err := c.cures(offers); err != nil || !cured {
		return nil, err
	}
	needed := offers
	for _, offer := range offers {
		fewer := slices.DeleteFunc(slices.Clone(needed), func(other pushdown.Use) bool { return other == offer })
		cured, err := c.cures(fewer)
		if err != nil {
			return nil, err
		}
		if cured {
			needed = fewer
		}
	}
	return needed, nil
}

func (c *checker) cures(disabled pushdown.Disabled) (bool, error) {
	c.mode.Disabled = disabled
	finding, _, err := c.attempt()
	return finding.Verdict != Different, err
}
