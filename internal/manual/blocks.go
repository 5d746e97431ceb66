// Package manual reads the examples in the README and docs/, for the test that runs them.
package manual

import (
	"fmt"
	"regexp"
	"strings"
)

// A Block is a fenced example.
type Block struct {
	Line           int
	Language, Text string
	// Note is what follows "example:" in a comment just above the block.
	Note string
}

var (
	fence    = regexp.MustCompile("^( *)```(\\S*)")
	note     = regexp.MustCompile(`^ *<!-- example: (.+) -->$`)
	indented = regexp.MustCompile(`^ {4,}(\$ |\./)?(scant|go|make|psql|python3?|[A-Z_]+=\S+) `)
)

// Blocks returns a page's examples. A command outside a fence is an error, since it would not be run.
func Blocks(page string) ([]Block, error) {
	var blocks []Block
	var open *Block
	margin, above := "", ""
	for i, line := range strings.Split(page, "\n") {
		mark := fence.FindStringSubmatch(line)
		switch {
		case open != nil && mark != nil:
			blocks, open = append(blocks, *open), nil
		case open != nil:
			open.Text += strings.TrimPrefix(line, margin) + "\n"
		case mark != nil:
			margin, open = mark[1], &Block{Line: i + 1, Language: mark[2]}
			if match := note.FindStringSubmatch(above); match != nil {
				open.Note = match[1]
			}
		case indented.MatchString(line):
			return nil, fmt.Errorf("line %d: put the command in a fenced block", i+1)
		}
		if line != "" {
			above = line
		}
	}
	if open != nil {
		return nil, fmt.Errorf("line %d: the block is not closed", open.Line)
	}
	return blocks, nil
}

// A Step is a command of a console block, with what it prints.
type Step struct{ Command, Output string }

// Steps cuts up a console block. A command goes on after a backslash, and within double quotes.
func Steps(text string) []Step {
	var steps []Step
	goesOn := false
	for line := range strings.Lines(text) {
		command, isCommand := strings.CutPrefix(line, "$ ")
		switch last := len(steps) - 1; {
		case goesOn:
			steps[last].Command += line
		case isCommand:
			steps = append(steps, Step{Command: command})
		case last < 0:
			return nil
		default:
			steps[last].Output += line
			continue
		}
		goesOn = strings.HasSuffix(line, "\\\n") || strings.Count(steps[len(steps)-1].Command, `"`)%2 == 1
	}
	return steps
}

var (
	trailingSpace = regexp.MustCompile(`(?m) +$`)
	gapOfLines    = regexp.MustCompile(`(?m)^ *…\n`)
	gapInALine    = regexp.MustCompile(` *… *`)
)

// Matches reports whether output is as shown, where … stands for any text, and alone for any lines.
func Matches(shown, output string) bool {
	tidy := func(text string) string {
		return strings.TrimRight(trailingSpace.ReplaceAllString(text, ""), "\n") + "\n"
	}
	pattern := gapOfLines.ReplaceAllString(regexp.QuoteMeta(tidy(shown)), `(?:.*\n)*`)
	return regexp.MustCompile(`\A` + gapInALine.ReplaceAllString(pattern, `.*`) + `\z`).MatchString(tidy(output))
}

// Quotes reports whether the lines of shown are in code, but for indentation, empty lines and gaps marked // ….
func Quotes(shown, code string) bool {
	bare := func(text string) string {
		lines := "\n"
		for line := range strings.Lines(text) {
			if words := strings.Fields(line); len(words) > 0 {
				lines += strings.Join(words, " ") + "\n"
			}
		}
		return lines
	}
	rest := bare(code)
	for part := range strings.SplitSeq(shown, "// …\n") {
		_, after, found := strings.Cut(rest, bare(part))
		if !found {
			return false
		}
		rest = "\n" + after
	}
	return true
}
