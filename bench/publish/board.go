package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/scant-sql/scant/bench/score"
)

// A board is what the page's template sees. Its methods return Markdown.
type board struct {
	results score.Results
	// order lists the workloads that have been given a table.
	order []string
}

// A line is a measure, with the name of its workload.
type line struct {
	workload string
	*score.Measure
}

func (b *board) lines() (lines []line) {
	for _, name := range b.order {
		for _, m := range b.measures(name) {
			lines = append(lines, line{name, m})
		}
	}
	return lines
}

func (b *board) measures(workload string) []*score.Measure {
	if result := b.results[workload]; result != nil {
		return result.Measures
	}
	return nil
}

// Table gives every figure of some workloads.
func (b *board) Table(workloads ...string) string {
	var measures []*score.Measure
	var missing, paragraphs []string
	for _, name := range workloads {
		if !slices.Contains(b.order, name) {
			b.order = append(b.order, name)
		}
		if measures = append(measures, b.measures(name)...); len(b.measures(name)) == 0 {
			missing = append(missing, name)
		}
	}
	if len(measures) > 0 {
		paragraphs = append(paragraphs, score.Table(measures))
	}
	if len(missing) > 0 {
		paragraphs = append(paragraphs, "Not measured: "+codeList(missing)+".")
	}
	return strings.Join(paragraphs, "\n\n")
}

func codeList(names []string) string { return "`" + strings.Join(names, "`, `") + "`" }

// Tally counts the verdicts.
func (b *board) Tally() string {
	verdicts, all := map[score.Verdict]int{}, 0
	for _, l := range b.lines() {
		for _, target := range l.Targets {
			verdicts[target.Verdict]++
			all++
		}
	}
	text := fmt.Sprintf("Of %d targets, %d are met and **%d missed**", all, verdicts[score.Met], verdicts[score.Missed])
	if n := verdicts[score.NotJudged]; n > 0 {
		text += fmt.Sprintf("; %d could not be judged", n)
	}
	return text + "."
}

// Scoreboard gives each measure that has a target or a peer one line. A loss to a peer is bold, as a miss is.
func (b *board) Scoreboard() string {
	rows := [][]string{{"Workload", "Measure", "Scant", "Speed against the fastest peer", "Speed against the limit", "Targets and results"}}
	for _, l := range b.lines() {
		peer := l.Fastest(score.Peer)
		if peer == nil && len(l.Targets) == 0 {
			continue
		}
		against := speed(peer)
		if peer != nil && peer.Speed < 1 {
			against = "**" + against + "**"
		}
		var targets []string
		for _, target := range l.Targets {
			targets = append(targets, target.String())
		}
		rows = append(rows, []string{
			"`" + l.workload + "`", l.Title, l.Ours().Warm.Median.String(), against, speed(l.Fastest(score.Limit)), strings.Join(targets, "<br>"),
		})
	}
	return score.Markdown(rows)
}

func speed(e *score.Entry) string {
	if e == nil {
		return ""
	}
	return score.Number(e.Speed) + "× " + e.Engine
}

// Growth sets side by side each measure that ran at two sizes.
func (b *board) Growth() string {
	rows := [][]string{{"Workload", "Measure", "Time, a tenth and whole", "Growth", "Memory, a tenth and whole", "Growth"}}
	for _, l := range b.lines() {
		tenth, whole := l.Entry(score.Tenth), l.Ours()
		if tenth == nil {
			continue
		}
		row := []string{"`" + l.workload + "`", l.Title, tenth.Warm.Median.String() + ", " + whole.Warm.Median.String(), score.Number(l.TimeGrowth()) + "×", "", ""}
		if growth := l.MemoryGrowth(); growth > 0 {
			row[4], row[5] = score.Size(tenth.PeakBytes)+", "+score.Size(whole.PeakBytes), score.Number(growth)+"×"
		}
		rows = append(rows, row)
	}
	return score.Markdown(rows)
}

// Queries gives the time of each part of a workload's suite. That of a peer which beat Scant is bold.
func (b *board) Queries(workload string) string {
	measures := b.measures(workload)
	if len(measures) == 0 {
		return ""
	}
	rows := [][]string{{"`" + workload + "`"}}
	for _, part := range measures[0].Parts {
		rows = append(rows, []string{part.Title})
	}
	for i, whole := range measures[0].Entries {
		ran := func(part *score.Measure) bool { return part.Entries[i].NotRun == "" }
		if whole.Role == score.Baseline || !slices.ContainsFunc(measures[0].Parts, ran) {
			continue
		}
		rows[0] = append(rows[0], whole.Engine)
		for j, part := range measures[0].Parts {
			rows[j+1] = append(rows[j+1], queryTime(part.Entries[i]))
		}
	}
	return score.Markdown(rows)
}

func queryTime(e *score.Entry) string {
	switch {
	case e.CutShort > 0:
		return "over " + e.Warm.Median.String()
	case e.Role == score.Peer && e.Speed > 0 && e.Speed < 1:
		return "**" + e.Warm.Median.String() + "**"
	}
	return cmp.Or(e.NotRun, e.Warm.Median.String())
}

// Settings says when and on what the workloads ran. It names them only if they differ in that.
func (b *board) Settings() string {
	var settings []string
	workloads := map[string][]string{}
	for _, name := range b.order {
		if result := b.results[name]; result != nil {
			s := result.Setting
			text := fmt.Sprintf("on %s, with %d cores (%s) and %d GB, under %s. Versions: %s.",
				result.Date, s.Cores, s.CPU, s.MemoryGB, s.System, strings.Join(s.Versions, ", "))
			if workloads[text] = append(workloads[text], name); len(workloads[text]) == 1 {
				settings = append(settings, text)
			}
		}
	}
	if len(settings) == 1 {
		return "All workloads ran " + settings[0]
	}
	for i, text := range settings {
		settings[i] = "- " + codeList(workloads[text]) + " ran " + text
	}
	return strings.Join(settings, "\n")
}

// Minutes is how long all workloads took together.
func (b *board) Minutes() int {
	seconds := 0
	for _, result := range b.results {
		seconds += result.Seconds
	}
	return (seconds + 59) / 60
}
