// Package querygen makes tables and queries from seeds, says what a query's answer must
// satisfy, and shrinks a query that fails. It runs nothing itself.
package querygen

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
)

// A World is the tables of all sources. Each has a schema and rows of its own.
type World struct {
	// Dir is the folder that holds the tables of Files.
	Dir    string
	tables map[string][]*Table
}

// A Table's first column is id, which is unique and never NULL.
type Table struct {
	Source, Name string

	seed    uint64
	columns []column
	// rows hold strings, and nil for NULL.
	rows [][]any
	// keyed is set if the source is told that id is the primary key.
	keyed, analyzed bool
}

type column struct {
	name string
	declaration
	// values are those that it draws from.
	values []string
	// nulls is the share of NULLs.
	nulls            float64
	awkward, indexed bool
}

func (c column) kind() kind { return dataTypes[c.typ].kind }

// size bounds the column's values, in units of their last digit.
func (c column) size() float64 {
	switch {
	case c.awkward || slices.Contains(words("SMALLINT TINYINT UBIGINT"), c.typ):
		return math.Inf(1)
	case c.kind() == decimal:
		return 30_000
	}
	return smallSize
}

// tableSizes ends with tables that are large enough for runtime filters, and for the cost guard when joined.
var tableSizes = []int{6, 14, 30, 0, 1, 240, 420}

// NewWorld makes the tables of a seed, for each of Sources, Local and Files.
func NewWorld(seed uint64, dir string) *World {
	w := &World{Dir: dir, tables: map[string][]*Table{}}
	random := rand.New(rand.NewPCG(seed, 0))
	for _, source := range append(slices.Clone(Sources), Local, Files) {
		for i, size := range tableSizes {
			w.tables[source] = append(w.tables[source], newTable(random, source, fmt.Sprint("t", i), size))
		}
	}
	return w
}

// Tables returns those of one source.
func (w *World) Tables(source string) []*Table { return w.tables[source] }

func newTable(random *rand.Rand, source, name string, size int) *Table {
	t := &Table{Source: source, Name: name, seed: random.Uint64(), keyed: random.IntN(4) > 0, analyzed: random.IntN(3) > 0}
	id := column{name: "id", declaration: declaration{"BIGINT", "BIGINT"}, values: words("1 2 3 5 8 13 20 100 230")}
	t.columns = []column{id}
	kinds := []kind{integer, text, integer}
	for range 2 + random.IntN(3) {
		kinds = append(kinds, oneOf(random, []kind{integer, text, text, float, float, decimal, decimal, date, date, timestamp, boolean, blob}))
	}
	for i, k := range kinds {
		if c, ok := newColumn(random, flavours[source], k, i > 0); ok {
			c.name = fmt.Sprint(strings.ToLower(string(k[:1])), len(t.columns))
			t.columns = append(t.columns, c)
		}
	}
	for _, id := range random.Perm(size + size/5)[:size] {
		t.rows = append(t.rows, t.newRow(random, id))
	}
	return t
}

func newColumn(random *rand.Rand, f flavour, k kind, mayBeAwkward bool) (column, bool) {
	choices := slices.DeleteFunc(slices.Clone(f.declarations), func(d declaration) bool { return dataTypes[d.typ].kind != k })
	if len(choices) == 0 {
		return column{}, false
	}
	c := column{
		declaration: oneOf(random, choices), nulls: oneOf(random, []float64{0, 0, 0.1, 0.1, 0.2, 0.2, 0.2, 0.6}),
		awkward: mayBeAwkward && random.IntN(2) == 0, indexed: random.IntN(4) == 0,
	}
	c.values = slices.Clone(dataTypes[c.typ].tame)
	for _, value := range dataTypes[c.typ].awkward {
		if c.awkward && !slices.Contains(f.lacks, value) {
			c.values = append(c.values, value)
		}
	}
	if strings.HasPrefix(c.spelling, "CHAR") { // Padding is not part of the value.
		c.values = slices.DeleteFunc(c.values, func(value string) bool { return strings.HasSuffix(value, " ") })
	}
	return c, true
}

func (t *Table) newRow(random *rand.Rand, id int) []any {
	row := make([]any, len(t.columns))
	row[0] = fmt.Sprint(id)
	for i, c := range t.columns[1:] {
		if random.Float64() >= c.nulls {
			row[i+1] = oneOf(random, c.values)
		}
	}
	return row
}

func oneOf[T any](random *rand.Rand, choices []T) T { return choices[random.IntN(len(choices))] }
