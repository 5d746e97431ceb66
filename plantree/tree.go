// Package plantree is a query's plan as data, and draws it as text or as a web page.
// Its JSON is what `scant explain --format json` prints.
package plantree

// Version is that of the JSON. Fields, operators and properties may be added under
// one version, but no field changes its name or meaning.
const Version = 1

// A Tree is one statement's plan.
type Tree struct {
	Version int `json:"version"`
	// SQL is the statement if it is a query, without the options of its sources and its URLs.
	SQL string `json:"sql,omitempty"`
	// Analyzed is set if the statement ran.
	Analyzed bool  `json:"analyzed"`
	Root     *Node `json:"root"`
}

// A Node is the work of a source, if its Operator is "Scan", and otherwise a local step.
// A figure that is not known is nil.
type Node struct {
	// Operator is a word, such as Scan, Filter, Join, Aggregate, Sort or Limit.
	Operator string `json:"operator"`
	// Detail follows the word: a scan's tables, or a filter's condition.
	Detail string `json:"detail,omitempty"`
	// Source is the attached name of a scan's source.
	Source     string     `json:"source,omitempty"`
	Properties []Property `json:"properties,omitempty"`

	// Rows were counted as they left the node.
	Rows *int64 `json:"rows,omitempty"`
	// EstimatedRows is a source's guess, before the query runs.
	EstimatedRows *int64 `json:"estimated_rows,omitempty"`
	// EstimatedBytes is the room that a local step's rows took in DuckDB's vectors,
	// which leaves out the body of a long text.
	EstimatedBytes *int64 `json:"estimated_bytes,omitempty"`
	// Work is set for a scan that has been analyzed.
	*Work

	Inputs []*Node `json:"inputs,omitempty"`
}

// Work is what a scan cost at its source.
type Work struct {
	// Bytes were received from the source, or read from its files.
	Bytes int64 `json:"bytes"`
	// Requests counts statements sent, files opened or calls to a reader.
	Requests   int64 `json:"requests"`
	Partitions int64 `json:"partitions"`
	// Seconds passed from the scan's start to its end.
	Seconds float64 `json:"seconds"`
}

// A Property is a line under a node, such as PushedFilters, NotPushed or Remote. A name
// can repeat. The value is worded for people.
type Property struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	// Left and Right are the sides of PushedJoins: a Table or another join, and what is pushed to it.
	Left  []Property `json:"left,omitempty"`
	Right []Property `json:"right,omitempty"`
}

// Names of properties that are drawn in a way of their own.
const (
	NotPushed = "NotPushed"
	Table     = "Table"
	Remote    = "Remote"
)
