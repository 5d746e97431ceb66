package output

import (
	"github.com/clipperhouse/uax29/v2/graphemes"
	"github.com/mattn/go-runewidth"
)

// narrowest is the least that a column of text is squeezed to.
const narrowest = 12

// fit returns the widths with which a table fits a screen, or nil if there are none. It
// narrows the widest columns first, and never splits a number or a date.
func fit(columns []tableColumn, screen int) []int {
	widths := make([]int, len(columns))
	for limit := screen; limit >= narrowest || limit == screen; limit-- {
		total := 1
		for i, column := range columns {
			name := runewidth.StringWidth(column.name)
			switch {
			case screen == 0:
				widths[i] = max(name, min(column.widest, maxPadding))
			case column.atomic:
				widths[i] = max(min(name, limit), column.widest)
			default:
				widths[i] = min(max(name, column.widest), limit)
			}
			total += widths[i] + 3
		}
		if screen == 0 || total <= screen {
			return widths
		}
	}
	return nil
}

// cutLine returns the start of text that fills a width, and the rest. It cuts after a
// space or comma if there is one near, and never within a character.
func cutLine(text string, width int) (line, rest string) {
	if len(text) <= width {
		return text, ""
	}
	used, afterSpace := 0, 0
	for characters := graphemes.FromString(text); characters.Next(); {
		if used += runewidth.StringWidth(characters.Value()); used > width && characters.Start() > 0 {
			end := characters.Start()
			if afterSpace > 0 {
				end = afterSpace
			}
			return text[:end], text[end:]
		}
		if (characters.Value() == " " || characters.Value() == ",") && used > width/2 {
			afterSpace = characters.End()
		}
	}
	return text, ""
}
