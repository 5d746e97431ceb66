package main

import (
	"cmp"
	"fmt"
	"html"
	"math"
	"slices"
	"strings"

	"github.com/scant-sql/scant/bench/score"
)

// The chart's lengths, in pixels. Its axis is logarithmic, and a bar starts at equal speed.
const (
	chartWidth = 1100
	rowHeight  = 20
	labelsEnd  = 470
	equalAt    = 700
	perDecade  = 105
	// A bar ends at most so many powers of ten from its start. Its figure is still the true one.
	decades = 2

	aheadColour, behindColour = "#1f6fb2", "#d1600f"
)

// chart draws Scant's speed against the fastest peer and the limit of each measure that has one.
func chart(lines []line) string {
	var body strings.Builder
	y := 0
	for _, panel := range []struct {
		role  score.Role
		title string
	}{{score.Peer, "Scant's speed against the fastest peer"}, {score.Limit, "Scant's speed against the limit"}} {
		bars := slices.DeleteFunc(slices.Clone(lines), func(l line) bool { return l.Fastest(panel.role) == nil })
		slices.SortStableFunc(bars, func(a, b line) int { return cmp.Compare(b.Fastest(panel.role).Speed, a.Fastest(panel.role).Speed) })
		y += 2 * rowHeight
		label(&body, labelsEnd, y, `text-anchor="end" font-weight="bold"`, panel.title)
		axis(&body, y, len(bars))
		for _, l := range bars {
			y += rowHeight
			bar(&body, y, l.Title, l.Fastest(panel.role))
		}
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="sans-serif" font-size="12">
<rect width="100%%" height="100%%" fill="white"/>
%s</svg>
`, chartWidth, y+rowHeight, body.String())
}

func position(speed float64) int {
	return equalAt + int(math.Round(perDecade*max(-decades, min(decades, math.Log10(speed)))))
}

func axis(svg *strings.Builder, y, rows int) {
	for power := -decades; power <= decades; power++ {
		speed := math.Pow10(power)
		label(svg, position(speed), y, `text-anchor="middle" fill="#666"`, score.Number(speed)+"×")
		fmt.Fprintf(svg, `<path d="M%d %dv%d" stroke="#ddd"/>`+"\n", position(speed), y+5, rows*rowHeight)
	}
}

func bar(svg *strings.Builder, y int, title string, against *score.Entry) {
	left, right, colour := equalAt, position(against.Speed), aheadColour
	if against.Speed < 1 {
		left, right, colour = right, left, behindColour
	}
	label(svg, labelsEnd, y, `text-anchor="end"`, title)
	fmt.Fprintf(svg, `<rect x="%d" y="%d" width="%d" height="14" fill="%s"/>`+"\n", left, y-11, max(1, right-left), colour)
	label(svg, right+6, y, `fill="`+colour+`"`, speed(against))
}

func label(svg *strings.Builder, x, y int, attributes, markdown string) {
	fmt.Fprintf(svg, `<text x="%d" y="%d" %s>%s</text>`+"\n", x, y, attributes, html.EscapeString(strings.ReplaceAll(markdown, "`", "")))
}
