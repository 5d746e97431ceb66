package sqldb

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/scant-sql/scant/connector"
)

// selectWriter writes one statement. Each step adds its clause to the SELECT of
// the steps beneath it, and makes that a subquery only where SQL's order of clauses
// demands it. So a side of a join has its sample, filters and computed columns
// inside, where they apply before the join whatever its type:
//
//	SELECT t1."id", t2."name"
//	FROM (SELECT "id", "uid" FROM "orders" TABLESAMPLE … WHERE …) AS t1
//	LEFT JOIN "users" AS t2 ON t1."uid" = t2."id"
//
// Subqueries pass bare columns, so the database flattens them and uses its indexes.
// All aliases are short and made here: PostgreSQL cuts names at 63 bytes.
type selectWriter struct {
	dialect Dialect
	// restriction is one more condition on the statement's only table.
	restriction string
	aliases     int
}

// block is a SELECT that lacks only its list of results.
type block struct {
	// columns has a place for each of the scan's columns. Only wanted ones need be set.
	columns []Operand

	from string
	// table is set while from is a table without an alias.
	table   *Table
	sampled bool
	where   []string

	grouped bool
	groupBy []string
	having  []string
	// opaque lists the columns that later clauses of this SELECT may not build on.
	opaque []int

	// tail is the ORDER BY, LIMIT and OFFSET.
	tail string
}

// statement writes the scan's SQL. A restriction is for a scan that has a soleTable:
// it is one more condition on that table, and names its columns without an alias.
func (s *scan) statement(restriction string) (Statement, error) {
	w := selectWriter{dialect: s.dialect, restriction: restriction}
	b, err := w.block(s, positions(len(s.columns)))
	if err != nil {
		return Statement{}, err
	}
	columns, items := slices.Clone(s.columns), make([]string, len(s.columns))
	for i, result := range b.columns {
		if result.IsColumn() {
			columns[i] = result.Column
		} else {
			native, err := s.dialect.Computed(result.Type)
			if err != nil {
				return Statement{}, err
			}
			columns[i] = &Column{Table: columns[i].Table, Name: columns[i].Name, Type: result.Type, Native: native}
		}
		items[i] = s.dialect.Select(result)
		// ORDER BY prefers a result's name to a column's, so none is left to the database.
		if strings.Contains(b.tail, "ORDER BY") && b.table != nil && (!result.IsColumn() || items[i] != result.SQL) {
			items[i] += " AS " + b.resultName(i)
		}
	}
	return Statement{SQL: b.sql(items), Columns: columns, Tables: s.tables()}, nil
}

func (w *selectWriter) block(s *scan, wanted []int) (block, error) {
	if s.input != nil && len(s.columns) > max(maxColumns, len(s.input.columns)) {
		return block{}, fmt.Errorf("%s is not asked for more than %d columns", w.dialect.Name(), maxColumns)
	}
	return s.step.write(w, s, wanted)
}

func (w *selectWriter) exprs(b block) exprWriter {
	return exprWriter{dialect: w.dialect, columns: b.columns}
}

func (b block) sql(items []string) string {
	switch {
	case len(items) > 0:
	case b.grouped:
		items = []string{"count(*)"}
	default:
		items = []string{"1"}
	}
	return "SELECT " + strings.Join(items, ", ") + " FROM " + b.from + clause(" WHERE ", b.where, " AND ") +
		clause(" GROUP BY ", b.groupBy, ", ") + clause(" HAVING ", b.having, " AND ") + b.tail
}

func clause(keyword string, parts []string, separator string) string {
	if len(parts) == 0 {
		return ""
	}
	return keyword + strings.Join(parts, separator)
}

// resultName makes a name that hides no column of the block's table.
func (b block) resultName(position int) string {
	name := "c" + strconv.Itoa(position)
	hides := func(column *Column) bool { return strings.EqualFold(column.Name, name) }
	for b.table != nil && slices.ContainsFunc(b.table.Columns, hides) {
		name += "_"
	}
	return name
}

// restrict adds conditions on the block's rows.
func (b *block) restrict(conditions ...string) {
	if b.grouped {
		b.having = appendNew(b.having, conditions...)
	} else {
		b.where = appendNew(b.where, conditions...)
	}
}

// isFinal reports whether only a SELECT around the block can join or group its rows.
func (b block) isFinal() bool { return b.grouped || b.tail != "" }

// subquery returns a block that selects from b, and has the wanted columns.
func (w *selectWriter) subquery(b block, wanted []int) block {
	columns := make([]Operand, len(b.columns))
	var items []string
	for _, i := range wanted {
		column := b.columns[i]
		if column.Literal != nil {
			column = oneOf(w.dialect.Value(column), column)
		}
		item := column.SQL
		if passOn := w.dialect.Traits().PassOn; passOn != nil && column.Column != nil {
			item = passOn(column)
		}
		if b.table == nil || column.Column == nil || item != column.SQL {
			column.SQL = b.resultName(i)
			item += " AS " + column.SQL
		}
		column.Stored = column.Stored || b.isFinal()
		columns[i], items = column, appendNew(items, item)
	}
	return w.aliased("("+b.sql(items)+")", columns)
}

// aliased returns a block that selects from a table or subquery under a new alias.
func (w *selectWriter) aliased(source string, columns []Operand) block {
	w.aliases++
	alias := "t" + strconv.Itoa(w.aliases)
	columns = slices.Clone(columns)
	for i := range columns {
		columns[i].SQL = alias + "." + columns[i].SQL
	}
	return block{from: source + " AS " + alias, columns: columns}
}

// extensible writes a scan as a block that can take a condition, sort or computed
// column made of the given expressions.
func (w *selectWriter) extensible(s *scan, wanted []int, exprs []connector.Expr) (block, error) {
	used := columnsOf(exprs, 0, len(s.columns))
	wanted = union(wanted, used)
	b, err := w.block(s, wanted)
	isOpaque := func(column int) bool { return slices.Contains(b.opaque, column) }
	if err == nil && (b.tail != "" || b.grouped && len(b.groupBy) == 0 || slices.ContainsFunc(used, isOpaque)) {
		b = w.subquery(b, wanted)
	}
	return b, err
}
