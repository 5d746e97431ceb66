package score

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Round keeps four digits, which is more than any figure is good for.
func Round(value float64) float64 { return toDigits(value, 4) }

func toDigits(value float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', digits, 64), 64) // It was just written.
	return rounded
}

// Number writes three digits, or all those before the point.
func Number(value float64) string {
	if value >= 100 {
		return strconv.FormatFloat(math.Round(value), 'f', 0, 64)
	}
	return strconv.FormatFloat(toDigits(value, 3), 'f', -1, 64)
}

// Count writes a number of things: 100, 200k or 2M.
func Count[N int | int64](n N) string {
	switch {
	case n >= 1e6:
		return Number(float64(n)/1e6) + "M"
	case n >= 1e4:
		return Number(float64(n)/1e3) + "k"
	}
	return fmt.Sprint(n)
}

// Size writes a number of bytes.
func Size(bytes int64) string {
	switch {
	case bytes >= 1e6:
		return Number(float64(bytes)/1e6) + " MB"
	case bytes >= 1e3:
		return Number(float64(bytes)/1e3) + " kB"
	}
	return fmt.Sprint(bytes, " B")
}

func (t Millis) String() string {
	scale, unit := t.unit()
	return Number(float64(t)/scale) + unit
}

func (t Millis) unit() (scale float64, name string) {
	if t >= 1000 {
		return 1000, " s"
	}
	return 1, " ms"
}

func (s Spread) String() string {
	if s.Rounds < 2 {
		return s.Median.String()
	}
	scale, _ := s.Median.unit()
	return fmt.Sprintf("%s (%s–%s)", s.Median, Number(float64(s.Low)/scale), Number(float64(s.High)/scale))
}

// String gives the target and the result in Markdown. A miss is bold.
func (t Target) String() string {
	if t.Verdict == NotJudged {
		return t.Text + ": not judged"
	}
	text := t.Text + ": " + Number(t.Value) + t.Unit
	if t.Against != "" {
		text += " (" + t.Against + ")"
	}
	if t.Verdict == Missed {
		return "**" + text + ", missed**"
	}
	return text
}

// A column of a table is left out if no entry has a figure for it.
type column struct {
	name string
	cell func(*Entry) string
}

var columns = []column{
	{"Warm", func(e *Entry) string {
		switch {
		case e.NotRun != "":
			return "not run: " + e.NotRun
		case e.CutShort > 0:
			return fmt.Sprintf("%s, %d cut short", e.Warm, e.CutShort)
		}
		return known(e.Warm, Spread.String)
	}},
	{"Rounds", func(e *Entry) string { return known(e.Warm.Rounds, Count) }},
	{"Cold", func(e *Entry) string { return known(e.Cold, Millis.String) }},
	{"Scant's speed", func(e *Entry) string { return known(e.Speed, func(v float64) string { return Number(v) + "×" }) }},
	{"Memory", func(e *Entry) string { return known(e.PeakBytes, Size) }},
	{"Rows", func(e *Entry) string { return known(e.Source.Rows, Count) }},
	{"Bytes", func(e *Entry) string { return known(e.Source.Bytes, Size) }},
	{"Requests", func(e *Entry) string { return known(e.Source.Requests, Count) }},
	{"Round trips, warm", func(e *Entry) string { return known(e.Source.RoundTrips, Count) }},
	{"Round trips, cold", func(e *Entry) string { return known(e.ColdSource.RoundTrips, Count) }},
}

func known[T comparable](value T, text func(T) string) string {
	if zero := *new(T); value == zero {
		return ""
	}
	return text(value)
}

// Table lists every entry of some measures in Markdown.
func Table(measures []*Measure) string {
	rows := [][]string{{"Measure", "Engine"}}
	var entries []*Entry
	for _, m := range measures {
		title := m.Title
		for _, e := range m.Entries {
			rows, entries, title = append(rows, []string{title, e.Engine}), append(entries, e), ""
		}
	}
	for _, c := range columns {
		cells := []string{c.name}
		for _, e := range entries {
			cells = append(cells, c.cell(e))
		}
		if strings.Join(cells[1:], "") == "" {
			continue
		}
		for i, cell := range cells {
			rows[i] = append(rows[i], cell)
		}
	}
	return Markdown(rows)
}

// Markdown writes a table whose first row is its head.
func Markdown(rows [][]string) string {
	lines := make([]string, 0, len(rows)+1)
	for i, row := range rows {
		lines = append(lines, "| "+strings.Join(row, " | ")+" |")
		if i == 0 {
			lines = append(lines, strings.Repeat("|---", len(row))+"|")
		}
	}
	return strings.Join(lines, "\n")
}

// Line gives a measure's times in a line, to show progress.
func Line(m *Measure) string {
	var times []string
	for _, e := range m.Entries {
		if e.NotRun == "" {
			times = append(times, e.Engine+" "+e.Warm.Median.String())
		}
	}
	return m.Title + ": " + strings.Join(times, "; ")
}
