package filter

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
)

var plainMatchers = map[string]func(text, pattern string) bool{
	connector.StartsWith: strings.HasPrefix,
	connector.EndsWith:   strings.HasSuffix,
	connector.Contains:   strings.Contains,
}

func (f *Filter) textMatch(call connector.Call) (condition, error) {
	matches, isPlain := plainMatchers[call.Name]
	if !isPlain && call.Name != connector.Like || len(call.Args) != 2 {
		return condition{}, noFunction(call)
	}
	input, err := f.operand(call.Args[0])
	if err != nil {
		return condition{}, err
	}
	literal, _ := call.Args[1].(connector.Literal)
	pattern, isText := literal.Value.(string)
	if !isText || input.typ.ID() != arrow.STRING {
		return condition{}, fmt.Errorf("the Paimon reader applies %s only to a text column and constant text", call.Name)
	}
	if !isPlain {
		like, err := regexp.Compile(`(?s)^` + wildcards.Replace(regexp.QuoteMeta(pattern)) + `$`)
		if err != nil {
			return condition{}, fmt.Errorf("the Paimon reader cannot use the pattern: %w", err)
		}
		matches = func(text, _ string) bool { return like.MatchString(text) }
	}
	between := always(anything)
	if call.Name == connector.StartsWith {
		between = prefixBetween(pattern)
	} else if end := strings.IndexAny(pattern+"%", "%_"); call.Name == connector.Like {
		between = prefixBetween(pattern[:end])
	}
	return input.test(unknown, func(values arrow.Array, truths []truth) {
		text := valueOf[string](values)
		for row := range truths {
			truths[row] = truthOf(matches(text(row), pattern))
		}
	}, between), nil
}

// prefixBetween rules out the ranges in which no text starts with prefix.
func prefixBetween(prefix string) judge {
	return func(low, high arrow.Array) func(int) truthSet {
		lowAt, highAt := valueOf[string](low), valueOf[string](high)
		return func(i int) truthSet {
			if high.IsValid(i) && highAt(i) < prefix ||
				low.IsValid(i) && lowAt(i) > prefix && !strings.HasPrefix(lowAt(i), prefix) {
				return no.set()
			}
			return anything
		}
	}
}

var wildcards = strings.NewReplacer("%", ".*", "_", ".")
