package main

import (
	"errors"
	"regexp"
	"strings"

	"github.com/scant-sql/scant/bench/score"
)

// headlines are the workloads whose first measure the README repeats.
var headlines = []string{"paimon-limit", "tpch", "keys", "python-cold"}

// speedTable finds the first table in the README's section on speed.
var speedTable = regexp.MustCompile(`(?m)^## Speed\n(?:[^|#\n].*\n|\n)*((?:\|.*\n)+)`)

func withHeadlines(readme string, results score.Results) (string, error) {
	found := speedTable.FindStringSubmatchIndex(readme)
	if found == nil {
		return "", errors.New("README.md needs a table under the heading Speed")
	}
	rows := [][]string{{"Query", "Scant", "Its speed against the two fastest peers"}}
	for _, name := range headlines {
		if result := results[name]; result != nil {
			m := result.Measures[0]
			title, peers := m.Title, m.Ranked(score.Peer)
			if len(m.Parts) > 0 {
				title += ", geometric mean"
			}
			var speeds []string
			for _, peer := range peers[:min(2, len(peers))] {
				speeds = append(speeds, speed(peer))
			}
			rows = append(rows, []string{title, m.Ours().Warm.Median.String(), strings.Join(speeds, "; ")})
		}
	}
	return readme[:found[2]] + score.Markdown(rows) + "\n" + readme[found[3]:], nil
}
