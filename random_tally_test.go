package scant_test

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/scant-sql/scant/internal/querygen"
)

// pushedLines gives the line by which a plan shows each rule's work. Nearly every query leaves
// out some columns, so that does not count.
var pushedLines = map[string]*regexp.Regexp{
	"sample": regexp.MustCompile(`PushedSample`), "filter": regexp.MustCompile(`PushedFilters|PushedHaving`),
	"join": regexp.MustCompile(`PushedJoins`), "aggregate": regexp.MustCompile(`PushedAggregates`),
	"limit": regexp.MustCompile(`PushedLimit`), "topn": regexp.MustCompile(`PushedTopN`), "offset": regexp.MustCompile(`PushedOffset`),
	"runtime_filter": regexp.MustCompile(`RuntimeFilter: `),
}

// leastShares are well under the usual percentages. Below them, the queries test too little.
var leastShares = map[string]float64{
	agreed: 95, "gave rows": 35, "pushed": 35,
	"pushed sample": 3, "pushed filter": 20, "pushed join": 8, "pushed aggregate": 8,
	"pushed limit": 2, "pushed topn": 4, "pushed offset": 2, "pushed runtime_filter": 6,
	"pushed to lite": 35, "pushed to pg": 35, "pushed to my": 35, "pushed to maria": 35, "pushed to paimon": 20, "pushed to py": 25,
}

const (
	ranAsWritten = "ran as written"
	// mostAsWritten is a percentage.
	mostAsWritten = 5
)

// A tally counts the random queries of which each thing is true.
type tally map[string]int

var asWrittenReason = regexp.MustCompile(`everything: (.{0,150})`)

func (c tally) add(query querygen.Query, result runResult) {
	facts := map[string]bool{
		"queries": true, result.outcome: true, "gave rows": result.hasRows,
		"kept by the cost guard": strings.Contains(result.plan, "much larger than its inputs"),
	}
	facts[ranAsWritten] = asWrittenReason.MatchString(result.plan)
	for _, source := range query.Sources {
		facts["read "+source] = slices.Contains(querygen.Sources, source)
	}
	for _, scan := range strings.Split(result.plan, "Scan ")[1:] {
		source, _, _ := strings.Cut(scan, ".")
		for rule, line := range pushedLines {
			if line.MatchString(scan) {
				facts["pushed"], facts["pushed "+rule], facts["pushed to "+source] = true, true, true
			}
		}
	}
	for fact, holds := range facts {
		if holds {
			c[fact]++
		}
	}
}

// share is a percentage of all queries, or of those that read the source that the fact is about.
func (c tally) share(fact string) float64 {
	whole := c["queries"]
	if source, ok := strings.CutPrefix(fact, "pushed to "); ok {
		whole = c["read "+source]
	}
	return 100 * float64(c[fact]) / float64(max(whole, 1))
}

func (c tally) report(t *testing.T) {
	var table strings.Builder
	for _, fact := range slices.Sorted(maps.Keys(c)) {
		fmt.Fprintf(&table, "\n%7d %5.1f%%  %s", c[fact], c.share(fact), fact)
	}
	t.Log(table.String())
	if c["queries"] < 400 {
		return // Too few for their shares to mean much.
	}
	for fact, least := range leastShares {
		if c.share(fact) < least {
			t.Errorf("%q is true of %.1f%% of the queries, and should be of %g%% or more", fact, c.share(fact), least)
		}
	}
	if c.share(ranAsWritten) > mostAsWritten {
		t.Errorf("%.1f%% of the queries ran as written, and at most %d%% should", c.share(ranAsWritten), mostAsWritten)
	}
}
