package main

import (
	"encoding/xml"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scant-sql/scant/bench/score"
)

const root = "../.."

func read(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(root, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestThePageIsWhatTheResultsGenerate(t *testing.T) {
	results, err := score.Load(filepath.Join(root, score.File))
	if errors.Is(err, fs.ErrNotExist) && !strings.Contains(read(t, pageFile), score.File) {
		t.Skip("there are no results, and the page does not come from any")
	} else if err != nil {
		t.Fatal(err)
	}
	files, err := generate(results, read(t, readmeFile))
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range files {
		if read(t, name) != want {
			t.Errorf("%s is not what the results generate: edit bench/publish/performance.md.tmpl instead, and run `make bench-page`", name)
		}
	}
}

func TestALossIsAsPlainAsAWin(t *testing.T) {
	m := &score.Measure{Title: "Keys & `<rows>`", Entries: []*score.Entry{
		{Engine: "Scant", Role: score.Scant, Warm: score.Spread{Median: 40, Low: 38, High: 45, Rounds: 5}},
		{Engine: "Slow", Role: score.Peer, Speed: 30},
		{Engine: "Fast", Role: score.Peer, Speed: 0.5},
		{Engine: "Gone", Role: score.Peer, NotRun: "it is not installed"},
	}}
	m.Judge(score.Faster(10, "Slow"), score.FasterThanPeers(1), score.Faster(2, "Gone"))
	files, err := generate(score.Results{"keys": {Measures: []*score.Measure{m}}}, "## Speed\n\nWords.\n\n| old |\n|---|\n\n## Limits\n\n| kept |\n")
	if err != nil {
		t.Fatal(err)
	}
	for name, wants := range map[string][]string{
		pageFile: {
			"Of 3 targets, 1 are met and **1 missed**; 1 could not be judged.", "| 40 ms | **0.5× Fast** |",
			"10× the speed of Slow: 30×<br>**ahead of the fastest peer: 0.5× (Fast), missed**<br>2× the speed of Gone: not judged",
			"40 ms (38–45)", "not run: it is not installed", "Not measured: `tpch`",
		},
		chartFile:  {behindColour + `">0.5× Fast`},
		readmeFile: {"Words.\n\n| Query |", "| 40 ms | 0.5× Fast; 30× Slow |\n\n## Limits\n\n| kept |\n"},
	} {
		for _, want := range wants {
			if !strings.Contains(files[name], want) {
				t.Errorf("%s lacks %q", name, want)
			}
		}
	}
	if err := xml.Unmarshal([]byte(files[chartFile]), new(struct{})); err != nil {
		t.Errorf("the chart is not XML: %v", err)
	}
}

func TestNoResultIsLeftOffThePage(t *testing.T) {
	_, err := generate(score.Results{"unheard-of": {}}, read(t, readmeFile))
	if err == nil || !strings.Contains(err.Error(), "unheard-of") {
		t.Errorf("got %v, want an error that names the workload", err)
	}
}
