package shell

import "strings"

// An Entry is one statement or one of the shell's commands.
type Entry struct {
	// Text is the statement, or what follows the command's name.
	Text string
	// Command is empty for a statement. It has its . or \ if it was typed with one.
	Command string
	// Words are a statement's tokens, without their quotes.
	Words []string
}

// Cut returns the entries of some input, and whether the last has its end.
func Cut(input string) (entries []Entry, complete bool) {
	var words []string
	start, open := 0, false
	for _, t := range lex(input) {
		open = t.open
		switch {
		case t.kind == space || t.kind == comment && !t.open:
		case t.kind == command:
			line := strings.TrimSpace(strings.TrimRight(t.text, "; \t\r\n"))
			name := strings.Fields(line)[0]
			entries = append(entries, Entry{Command: name, Text: strings.TrimSpace(line[len(name):])})
		case t.text != ";":
			if len(words) == 0 {
				start = t.start
			}
			words = append(words, t.name())
		case len(words) > 0:
			entries, words = append(entries, Entry{Text: input[start:t.start], Words: words}), nil
		}
	}
	if len(words) > 0 {
		entries = append(entries, Entry{Text: input[start:], Words: words})
	}
	return entries, len(words) == 0 && !open
}

// awaited says what unfinished input lacks.
func awaited(input string) string {
	tokens := lex(input)
	switch last := tokens[len(tokens)-1]; {
	case !last.open:
		return "end with ; to run it"
	case last.kind == comment:
		return "a comment is still open"
	}
	return "a quote is still open"
}
