package main

import (
	"regexp"
	"strings"
	"testing"
)

func TestEveryVerbHasExamplesWithItsOwnFlags(t *testing.T) {
	root := newRootCommand()
	use := regexp.MustCompile(`\bscant( [a-z]+)*|\s--([a-z-]+)|\|`)
	for _, cmd := range append(root.Commands(), root) {
		if cmd.Short == "" || !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has no summary or no example", cmd.CommandPath())
		}
		for line := range strings.Lines(strings.ReplaceAll(cmd.Example, "\\\n", "")) {
			flags := cmd.Flags()
			isOurs := false
			for _, match := range use.FindAllStringSubmatch(line, -1) {
				switch words := strings.Fields(match[0]); {
				case words[0] == "scant":
					verb, _, err := root.Find(words[1:])
					must(t, err)
					verb.InitDefaultHelpFlag()
					verb.InitDefaultVersionFlag()
					flags, isOurs = verb.Flags(), true
				case words[0] == "|":
					isOurs = false
				case isOurs && flags.Lookup(match[2]) == nil:
					t.Errorf("there is no --%s: %s", match[2], line)
				}
			}
		}
	}
}
