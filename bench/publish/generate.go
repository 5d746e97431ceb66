package main

import (
	_ "embed"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/template"

	"github.com/scant-sql/scant/bench/score"
)

const (
	pageFile   = "docs/performance.md"
	chartFile  = "docs/performance.svg"
	readmeFile = "README.md"
)

//go:embed performance.md.tmpl
var pageTemplate string

// generate returns the text of each file, by its path.
func generate(results score.Results, readme string) (map[string]string, error) {
	page, err := template.New(pageFile).Parse(pageTemplate)
	if err != nil {
		return nil, err
	}
	// The first pass learns the order of the workloads, which the summaries above them follow.
	b := &board{results: results}
	var text strings.Builder
	for _, out := range []io.Writer{io.Discard, &text} {
		if err := page.Execute(out, b); err != nil {
			return nil, err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(results)) {
		if !slices.Contains(b.order, name) {
			return nil, fmt.Errorf("the workload %s has no table: add one to bench/publish/performance.md.tmpl, or delete its results", name)
		}
	}
	readme, err = withHeadlines(readme, results)
	return map[string]string{pageFile: text.String(), chartFile: chart(b.lines()), readmeFile: readme}, err
}
