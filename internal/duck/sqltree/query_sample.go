package sqltree

import (
	"encoding/json"
	"fmt"
	"strings"
)

// sampleTarget is what a scan call names in place of a table when it stands for table_sample.
const sampleTarget = "table_sample"

// A Draw says what sizes a sample can have.
type Draw struct {
	// Fraction is the expected share of the rows, unless Rows is set.
	Fraction float64
	// Rows is a fixed size, or negative.
	Rows        int64
	Replacement bool
	Blocks      bool
	Seed        string
}

// sampleCall returns the arguments of a reference to table_sample, or nil, and a way to change them.
func sampleCall(ref object) (arguments object, store func()) {
	function := ref.get("function")
	given := argumentsOf(function)
	if function.text("function_name") != ScanFunction || len(given) != 2 || literalOf(given[0]).text("text") != sampleTarget {
		return nil, nil
	}
	literal := literalOf(given[1])
	decoded, err := decodeObject(literal.text("text"))
	if err != nil {
		return nil, nil
	}
	arguments = object{}
	for name, value := range decoded {
		arguments[strings.ToLower(name)] = value
	}
	return arguments, func() {
		text, _ := json.Marshal(arguments) // It was JSON before.
		literal["text"] = string(text)
	}
}

func (q Query) fixSeeds(seed func() int64) (changed bool) {
	walk(q.root, func(o object) bool {
		drawn := func() json.Number {
			changed = true
			return json.Number(fmt.Sprint(seed()))
		}
		if clause := o.get("sample"); clause != nil {
			if given, err := clause.number("seed").Int64(); err != nil || given < 0 {
				clause["seed"], clause["repeatable"] = drawn(), true
			}
		}
		if arguments, store := sampleCall(o); arguments != nil && arguments["seed"] == nil {
			arguments["seed"] = drawn()
			store()
		}
		return true
	})
	return changed
}

// isolateSamples gives each sample a SELECT of its own.
func (q Query) isolateSamples() {
	for {
		var owner object
		walk(q.root, func(o object) bool {
			if o.flag(markSample) {
				return true
			}
			if arguments, _ := sampleCall(o); owner == nil && (o.get("sample") != nil || arguments != nil) {
				owner = o
			}
			return owner == nil
		})
		if owner == nil {
			return
		}
		ref, clauses := owner, object{markSample: true, "sample": owner["sample"]}
		if owner.text("type") == "SELECT_NODE" {
			ref = owner.get("from_table")
		} else if owner.get("sample") == nil {
			owner[markSample] = true
		}
		delete(owner, "sample")
		q.isolate(ref, clauses)
	}
}

// drawOf reads a SELECT that has markSample.
func drawOf(node object) Draw {
	clause := node.get("sample")
	if clause == nil {
		arguments, _ := sampleCall(node.get("from_table"))
		fraction, _ := arguments.number("fraction").Float64()
		return Draw{
			Fraction: fraction, Rows: -1, Replacement: arguments.flag("replacement"),
			Blocks: strings.EqualFold(arguments.text("method"), "system"), Seed: arguments.number("seed").String(),
		}
	}
	size, _ := clause.get("sample_size").number("value").Float64()
	draw := Draw{Fraction: size / 100, Rows: -1, Blocks: strings.EqualFold(clause.text("method"), "system"), Seed: clause.number("seed").String()}
	if !clause.flag("is_percentage") {
		draw.Rows = int64(size)
	}
	return draw
}

// unsample makes a SELECT that has markSample return every row.
func unsample(node object) {
	if arguments, store := sampleCall(node.get("from_table")); arguments != nil {
		arguments["fraction"], arguments["lower"], arguments["replacement"] = 1, 0, false
		store()
	}
	delete(node, "sample")
	delete(node, markSample)
}

// Unsampled returns the query without the samples that reach its result row by row,
// through filters and joins, so that any answer is a subset of this one's. For each
// such sample, a column is added that numbers the rows that it would draw from.
func (q Query) Unsampled() (Query, []Draw) {
	q = q.Clone()
	if cut := q.top().cut; cut != nil {
		dropModifier(cut, "LIMIT")
	}
	return q, q.unsampleQuery(q.root)
}

func (q Query) unsampleQuery(node object) []Draw {
	if !q.mapsRows(node) || modifierOf(node, "LIMIT") != nil {
		return nil
	}
	if node.flag(markSample) {
		draw := drawOf(node)
		unsample(node)
		addItem(node, windowCall("row_number", []any{}))
		return []Draw{draw}
	}
	return q.unsampleTable(node.get("from_table"), node)
}

func (q Query) unsampleTable(ref, owner object) []Draw {
	if ref.text("type") == "SUBQUERY" {
		draws := q.unsampleQuery(ref.get("subquery").get("node"))
		for range draws {
			addItem(owner, addColumn(ref))
		}
		return draws
	}
	if kind := ref.text("ref_type"); kind != "REGULAR" && kind != "CROSS" {
		return nil
	}
	switch ref.text("join_type") {
	case "INNER":
		return append(q.unsampleTable(ref.get("left"), owner), q.unsampleTable(ref.get("right"), owner)...)
	case "LEFT", "SEMI", "ANTI":
		return q.unsampleTable(ref.get("left"), owner)
	case "RIGHT":
		return q.unsampleTable(ref.get("right"), owner)
	}
	return nil
}

// IsSample reports whether the query does nothing but draw a sample.
func (q Query) IsSample() bool { return q.root.flag(markSample) }
