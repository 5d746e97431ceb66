package plan

import (
	"fmt"
	"math"
	"strings"

	"github.com/scant-sql/scant/connector"
)

// Filter keeps the rows for which every term is true.
type Filter struct {
	Terms []Expr
}

// Project makes one row of each input row.
type Project struct {
	Items []Item
	// Subquery is set when the items are known outside by their IDs alone, so that
	// unused ones can be dropped and a scan can stand in for the whole.
	Subquery bool
}

// Item is one output column of a Project.
type Item struct {
	ID   ColumnID
	Expr Expr
	// Copies is the input column that the item passes on unchanged, if any.
	Copies *ColumnID
	// Unused is set once it is known that nothing reads the item.
	Unused bool
}

// Position returns the place, among a scan's columns, of the one that the item passes on.
func (i Item) Position(columns map[ColumnID]int) (int, bool) {
	if i.Copies == nil {
		return 0, false
	}
	index, ok := columns[*i.Copies]
	return index, ok
}

// Renamed returns those of a scan's columns that a subquery passes on, under their new IDs.
func (p *Project) Renamed(columns map[ColumnID]int) map[ColumnID]int {
	renamed := map[ColumnID]int{}
	for _, item := range p.Items {
		if index, ok := item.Position(columns); ok && p.Subquery {
			renamed[item.ID] = index
		}
	}
	return renamed
}

// Computed returns the items in use that compute something from columns.
func (p *Project) Computed() []Expr {
	var computed []Expr
	for _, item := range p.Items {
		if item.Copies == nil && !item.Unused && len(item.Expr.Uses()) > 0 {
			computed = append(computed, item.Expr)
		}
	}
	return computed
}

// Sample draws a random part of its input.
type Sample struct {
	// Spec is nil for a sample that TableSample cannot describe, such as a number of rows.
	Spec *connector.TableSample
	Text string
	// FromCall is set for table_sample(…), which DuckDB cannot draw. If the source
	// does not either, the scan's feed does.
	FromCall bool
}

// Join is a join of a type that connectors know. A semi or anti join has the side
// that it keeps first. Other joins are Opaque.
type Join struct {
	Type connector.JoinType
	// Terms must all hold. A cross join has none.
	Terms []Expr
	Sides [2]Tables
	// Regrouped is set on the top of a tree of inner joins that is no longer the statement's.
	Regrouped bool
}

// Aggregate makes one row of each group of its input's rows.
type Aggregate struct {
	Groups []Item
	Calls  []AggregateCall
	// Partial, if set, lists the columns of an input that a source has aggregated in
	// parts: the groups and then the calls. Only combining the parts is left.
	Partial []ColumnID
}

// AggregateCall is one of an Aggregate's functions.
type AggregateCall interface {
	ID() ColumnID
	Uses() []ColumnID
	// Translate puts it in the connectors' terms, or says why it cannot be.
	Translate(Resolver) (call connector.Aggregate, reason string)
	String() string
}

// Union is UNION ALL.
type Union struct {
	// IDs name its columns, which are its inputs' by position.
	IDs []ColumnID
}

// Sort orders its input.
type Sort struct {
	Keys []SortKey
}

// SortKey is one key of a Sort.
type SortKey struct {
	Expr                   Expr
	Descending, NullsFirst bool
}

// Limit skips Offset rows and returns the next Count.
type Limit struct {
	Count, Offset int64
	// Taken is set once the scan beneath returns just these rows.
	Taken bool
}

// NoLimit is the Count of an OFFSET that stands alone.
const NoLimit = math.MaxInt64

// Opaque is work that only DuckDB does. Pushdown goes on beneath it.
type Opaque struct {
	// Name and Detail make its line in EXPLAIN.
	Name, Detail string
	// Reason says why no source is offered the work. It is empty where there is
	// nothing to offer, as for a local file.
	Reason string
	Uses   []ColumnID
	// Blocking is set when all input is read before the first row comes out, so
	// that a limit above saves nothing beneath.
	Blocking bool
	// CTE is the definition that the node reads, if any.
	CTE *Node
	// Repeats is set when DuckDB runs the inputs again and again.
	Repeats bool
	// Indirect is set when rows come from a source by way of a CTE.
	Indirect bool
}

func (f *Filter) label() string { return "Filter " + Conjunction(f.Terms) }
func (s *Sample) label() string { return "Sample " + s.Text }
func (o *Opaque) label() string { return strings.TrimSpace(o.Name + " " + o.Detail) }
func (*Union) label() string    { return "Union all" }

func (l *Limit) label() string {
	if l.Count == NoLimit {
		return fmt.Sprint("Offset ", l.Offset)
	}
	return "Limit " + l.String()
}

func (a *Aggregate) label() string {
	groups := make([]Expr, len(a.Groups))
	for i, group := range a.Groups {
		groups[i] = group.Expr
	}
	switch {
	case len(a.Calls) == 0:
		return "Distinct " + join(groups, ", ")
	case len(groups) == 0:
		return "Aggregate " + join(a.Calls, ", ")
	}
	return "Aggregate " + join(a.Calls, ", ") + " by " + join(groups, ", ")
}

func (s *Sort) label() string {
	keys := make([]string, len(s.Keys))
	for i, key := range s.Keys {
		keys[i] = key.Expr.String()
		if key.Descending {
			keys[i] += " DESC"
		}
		if key.NullsFirst {
			keys[i] += " NULLS FIRST"
		}
	}
	return "Sort " + strings.Join(keys, ", ")
}

func (p *Project) label() string {
	if computed := p.Computed(); len(computed) > 0 {
		return "Project " + join(computed, ", ")
	}
	return ""
}

func (j *Join) label() string {
	switch {
	case len(j.Terms) == 0:
		return "Join CROSS"
	case j.Type == connector.InnerJoin:
		return "Join " + Conjunction(j.Terms)
	}
	return fmt.Sprintf("Join %s ON %s", strings.TrimSuffix(j.Type.String(), " JOIN"), Conjunction(j.Terms))
}

// Conjunction shows terms that must all hold.
func Conjunction(terms []Expr) string {
	texts := make([]string, len(terms))
	for i, term := range terms {
		if texts[i] = term.String(); len(terms) > 1 && strings.Contains(texts[i], " OR ") {
			texts[i] = "(" + texts[i] + ")"
		}
	}
	return strings.Join(texts, " AND ")
}

func (l *Limit) String() string {
	if l.Offset == 0 {
		return fmt.Sprint(l.Count)
	}
	return fmt.Sprintf("%d offset %d", l.Count, l.Offset)
}

func join[T fmt.Stringer](exprs []T, separator string) string {
	texts := make([]string, len(exprs))
	for i, expr := range exprs {
		texts[i] = expr.String()
	}
	return strings.Join(texts, separator)
}
