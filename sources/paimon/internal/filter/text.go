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
		return nil, noFunction(call)
	}
	input, err := f.operand(call.Args[0])
	if err != nil {
		return nil, err
	}
	literal, _ := call.Args[1].(connector.Literal)
	pattern, isText := literal.Value.(string)
	if !isText || input.typ.ID() != arrow.STRING {
		return nil, fmt.Errorf("the Paimon reader applies %s only to a text column and constant text", call.Name)
	}
	if !isPlain {
		like, err := regexp.Compile(`(?s)^` + wildcards.Replace(regexp.QuoteMeta(pattern)) + `$`)
		if err != nil {
			return nil, fmt.Errorf("the Paimon reader cannot use the pattern: %w", err)
		}
		matches = func(text, _ string) bool { return like.MatchString(text) }
	}
	return input.test(unknown, func(values arrow.Array) rowTest {
		text := valueOf[string](values)
		return func(row int) truth { return truthOf(matches(text(row), pattern)) }
	}), nil
}

var wildcards = strings.NewReplacer("%", ".*", "_", ".")
