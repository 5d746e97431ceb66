package shell

import (
	"fmt"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"

	"github.com/scant-sql/scant/internal/display"
	"github.com/scant-sql/scant/internal/screen"
)

// complete types what all the choices share, and lists them if there are several.
func (e *Editor) complete() {
	input, at := []rune(*e.line.Line()), e.line.Cursor().Pos()
	before, after := string(input[:at]), string(input[at:])
	found := e.completer.complete(before, after)
	if shared := sharedStart(found.choices); !found.partial && shared != "" && len(shared) >= len(before)-found.start {
		before = before[:found.start] + shared
		e.line.History.Save()
		e.line.Line().Set([]rune(before + after)...)
		e.line.Cursor().Set(utf8.RuneCountInString(before))
	}
	width, height := screen.Size(os.Stdout)
	var lines []string
	if len(found.choices) > 1 || found.partial {
		lines = inColumns(found.choices, width-1, max(1, height/3))
	}
	if found.note != "" {
		lines = append(lines, runewidth.Truncate(display.Printable(found.note), width-1, "…"))
	}
	e.menu, e.menuFor = strings.Join(lines, "\r\n"), before+after
}

func (e *Editor) hint(line []rune, _ int) []rune {
	input := string(line)
	if e.menu != "" && input == e.menuFor {
		return []rune(e.menu)
	}
	if !strings.HasSuffix(input, "\n") {
		return nil
	}
	if _, complete := Cut(input); complete {
		return nil
	}
	hint := "(" + awaited(input) + "; Ctrl-C drops it)"
	if e.colour {
		hint = "\x1b[2m" + hint + "\x1b[0m"
	}
	return []rune(hint)
}

// sharedStart ignores case, and spells the start as the first choice does.
func sharedStart(choices []string) string {
	if len(choices) == 0 {
		return ""
	}
	shared := []rune(choices[0])
	for _, choice := range choices {
		for !hasPrefixFold(choice, string(shared)) {
			shared = shared[:len(shared)-1]
		}
	}
	return string(shared)
}

func inColumns(choices []string, width, height int) (lines []string) {
	widest := 0
	for _, choice := range choices {
		widest = max(widest, runewidth.StringWidth(choice)+2)
	}
	across := max(1, width/max(1, widest))
	for ; len(choices) > 0 && len(lines) < height; choices = choices[min(across, len(choices)):] {
		var line strings.Builder
		for _, choice := range choices[:min(across, len(choices))] {
			line.WriteString(runewidth.FillRight(choice, widest))
		}
		lines = append(lines, runewidth.Truncate(strings.TrimRight(line.String(), " "), width, "…"))
	}
	if len(choices) > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", len(choices)))
	}
	return lines
}
