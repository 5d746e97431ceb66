package pushdown

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scant-sql/scant/internal/plan"
)

// A Rule is one kind of offer, under the name by which users turn it off.
type Rule string

// The rules.
const (
	Sample        Rule = "sample"
	Filter        Rule = "filter"
	Join          Rule = "join"
	Aggregate     Rule = "aggregate"
	Limit         Rule = "limit"
	TopN          Rule = "topn"
	Offset        Rule = "offset"
	RuntimeFilter Rule = "runtime_filter"
	Columns       Rule = "columns"
)

// Rules lists them all, roughly in the order in which they apply.
var Rules = []Rule{Sample, Filter, Join, Aggregate, Limit, TopN, Offset, RuntimeFilter, Columns}

// DisabledSetting is the name of the setting that ParseDisabled reads.
const DisabledSetting = "disabled_pushdowns"

const turnedOff = DisabledSetting + " turns it off"

// A Use is a rule as it applies to one source, or to all if Source is empty.
type Use struct {
	Source string
	Rule   Rule
}

// Disabled lists the offers that are not to be made.
type Disabled []Use

// ParseDisabled reads a list such as "join, pg.filter".
func ParseDisabled(text string) (Disabled, error) {
	var disabled Disabled
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item == "" {
			continue
		}
		dot := strings.LastIndex(item, ".")
		use := Use{Source: item[:max(dot, 0)], Rule: Rule(strings.ToLower(item[dot+1:]))}
		if !slices.Contains(Rules, use.Rule) {
			return nil, fmt.Errorf("%s takes a list of %v, each alone or as SOURCE.NAME, not %q", DisabledSetting, Rules, item)
		}
		disabled = append(disabled, use)
	}
	return disabled, nil
}

func (d Disabled) has(rule Rule, scan *plan.Scan) bool {
	return slices.ContainsFunc(d, func(use Use) bool {
		return use.Rule == rule && (use.Source == "" || strings.EqualFold(use.Source, scan.Source))
	})
}
