package screen

import (
	"fmt"
	"strings"
	"time"

	"github.com/mattn/go-runewidth"

	"github.com/scant-sql/scant/internal/display"
)

// Work is what one source has done so far.
type Work struct {
	Source                string
	Rows, Bytes, Requests int64
	// TotalRows is zero if unknown.
	TotalRows int64
	Reading   bool
}

// String returns the counts, as in "1,200 rows, 3.4 MB, 2 requests".
func (w Work) String() string {
	return display.Count(w.Rows, "row") + ", " + display.Size(w.Bytes) + ", " + display.Count(w.Requests, "request")
}

var spinner = []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")

const longestBar = 24

func progressLines(sources []Work, elapsed time.Duration, width, height int) []string {
	lines := []string{fmt.Sprintf("%c %.1f s", spinner[int(elapsed/tick)%len(spinner)], elapsed.Seconds())}
	if room := max(1, height/2); len(sources) > room {
		lines[0] += fmt.Sprintf(" (%d of %d sources)", room, len(sources))
		sources = sources[:room]
	}
	nameWidth, countsWidth := 0, 0
	for _, work := range sources {
		nameWidth = max(nameWidth, runewidth.StringWidth(display.Printable(work.Source)))
		countsWidth = max(countsWidth, len(work.String()))
	}
	barWidth := min(longestBar, width-nameWidth-countsWidth-len("  "+"  "+" 100%  "+" "))
	for _, work := range sources {
		line := "  " + runewidth.FillRight(display.Printable(work.Source), nameWidth) + "  "
		if work.TotalRows > 0 && barWidth > 0 {
			share := float64(work.Rows) / float64(work.TotalRows)
			if work.Reading { // The total is an estimate.
				share = min(share, 0.99)
			}
			filled := int(share * float64(barWidth))
			line += strings.Repeat("█", filled) + strings.Repeat("░", barWidth-filled) + fmt.Sprintf(" %3d%%  ", int(share*100))
		}
		lines = append(lines, line+work.String())
	}
	return lines
}
