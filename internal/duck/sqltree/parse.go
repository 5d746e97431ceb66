package sqltree

import (
	"bytes"
	"encoding/json"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// minFoldedRows is the length from which a run of integers is kept from the parser.
const minFoldedRows = 100

// integerRow is a value of a long IN list, as the export writes it. Parsing those
// takes DuckDB longer than all the rest of planning.
var integerRow = regexp.MustCompile(`^\(CAST\((0|-?[1-9][0-9]{0,17}) AS ([A-Z]+)\)\)`)

// parseExport returns the tree of an exported statement.
func parseExport(sql string, parse func(string) (string, error)) (object, error) {
	folded, runs := foldRuns(sql)
	for {
		serialized, err := parse(folded)
		if err != nil {
			return nil, err
		}
		document, err := decode(serialized)
		if err != nil || unfoldRuns(document, runs) {
			return document, err
		}
		folded, runs = sql, nil // A run was part of a text or a name.
	}
}

// foldRuns puts one row for each long run of integers that a VALUES starts with. It
// returns the runs by the random number which that row holds.
func foldRuns(sql string) (string, map[string][]string) {
	const values = "(VALUES "
	runs := map[string][]string{}
	parts := strings.Split(sql, values)
	for i := 1; i < len(parts); i++ {
		if numbers, typeName, rest := cutRun(parts[i]); len(numbers) >= minFoldedRows {
			mark := strconv.FormatInt(rand.Int64(), 10)
			runs[mark], parts[i] = numbers, "(CAST("+mark+" AS "+typeName+"))"+rest
		}
	}
	return strings.Join(parts, values), runs
}

// cutRun reads the rows of one type at the start of a text.
func cutRun(text string) (numbers []string, typeName, rest string) {
	const longestRow = 64 // The matcher's time grows with the text that it is given.
	for more := true; more; text, more = strings.CutPrefix(rest, ", ") {
		row := integerRow.FindStringSubmatch(text[:min(len(text), longestRow)])
		if row == nil || typeName != "" && row[2] != typeName {
			break
		}
		numbers, typeName, rest = append(numbers, row[1]), row[2], text[len(row[0]):]
	}
	return numbers, typeName, rest
}

// unfoldRuns puts the rows back, and reports whether it found the place of every run.
func unfoldRuns(document object, runs map[string][]string) bool {
	walk(document, func(o object) bool {
		rows := o.values("values")
		if o.text("type") != "EXPRESSION_LIST" || len(rows) == 0 {
			return len(runs) > 0
		}
		first := asObject(rows[0].([]any)[0])
		mark := literalOf(first).text("text")
		if runs[mark] == nil {
			return true
		}
		unfolded := make([]any, len(runs[mark]))
		for i, number := range runs[mark] {
			value := maps.Clone(first)
			value["child"] = constant("INTEGER", number)
			unfolded[i] = anys(value)
		}
		o["values"] = slices.Concat(unfolded, rows[1:])
		delete(runs, mark)
		return len(runs) > 0
	})
	return len(runs) == 0
}

// decode leaves out each node's place in the text, which nothing reads and is a third of the JSON.
func decode(serialized string) (document object, err error) {
	const digits = "0123456789"
	var kept bytes.Buffer
	kept.Grow(len(serialized))
	for found := true; found; {
		var before string
		// This is no part of a string, in which the quotes would be escaped.
		before, serialized, found = strings.Cut(serialized, `,"query_location":`)
		kept.WriteString(before)
		serialized = strings.TrimLeft(serialized, digits)
		if rest, ok := strings.CutPrefix(serialized, `,"query_location_length":`); ok {
			serialized = strings.TrimLeft(rest, digits)
		}
	}
	decoder := json.NewDecoder(&kept)
	decoder.UseNumber()
	err = decoder.Decode(&document)
	return document, err
}
