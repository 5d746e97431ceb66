package sqldb

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/scant-sql/scant/connector"
)

// selectWriter writes one statement. A side of a join that has a sample or filters
// becomes a subquery, so they run before the join whatever its type:
//
//	SELECT t1."id", t2."name"
//	FROM (SELECT "id", "uid" FROM "orders" TABLESAMPLE … WHERE …) AS t1
//	LEFT JOIN "users" AS t2 ON t1."uid" = t2."id"
//
// Subqueries pass bare columns, so the database flattens them and uses its indexes.
// All aliases are short and made here: PostgreSQL cuts names at 63 bytes.
type selectWriter struct {
	dialect Dialect
	aliases int
}

// source is a FROM clause, and the names that it gives to a scan's inputs.
type source struct {
	sql   string
	names []string
}

func (s *scan) sql() (string, error) {
	w := selectWriter{dialect: s.dialect}
	sql, err := w.query(s, s.outputs, func(_ int, column Operand) string { return s.dialect.Select(column) })
	if err != nil {
		return "", err
	}
	if s.limit > 0 {
		sql += " LIMIT " + strconv.FormatInt(s.limit, 10)
	}
	return sql, nil
}

// query writes a SELECT of the wanted inputs, each in the form that item gives it.
func (w *selectWriter) query(s *scan, wanted []int, item func(input int, column Operand) string) (string, error) {
	from, err := w.from(s, union(wanted, s.inputsOf(s.filters)))
	if err != nil {
		return "", err
	}
	exprs := s.writer(from.names)
	where, err := exprs.conjunction(s.filters)
	if err != nil {
		return "", err
	}
	if s.sampling.Condition != "" {
		where = slices.Insert(where, 0, s.sampling.Condition)
	}
	var items []string
	for _, input := range wanted {
		column, _ := exprs.column(input)
		items = append(items, item(input, column))
	}
	if len(items) == 0 {
		items = []string{"1"}
	}
	sql := "SELECT " + strings.Join(items, ", ") + " FROM " + from.sql
	if len(where) > 0 {
		sql += " WHERE " + strings.Join(where, " AND ")
	}
	return sql, nil
}

func (w *selectWriter) from(s *scan, wanted []int) (source, error) {
	if s.join != nil {
		return w.join(s, wanted)
	}
	sql := w.tableName(s.table)
	if s.sampling.Clause != "" {
		sql += " " + s.sampling.Clause
	}
	return source{sql, s.bareNames()}, nil
}

func (w *selectWriter) join(s *scan, wanted []int) (source, error) {
	var wantedOf [2][]int
	for _, input := range union(wanted, s.inputsOf(s.join.on)) {
		if split := len(s.join.left.inputs); input < split {
			wantedOf[0] = append(wantedOf[0], input)
		} else {
			wantedOf[1] = append(wantedOf[1], input-split)
		}
	}
	typ, first, second := s.join.typ, 0, 1
	if typ == connector.RightJoin && w.dialect.PrefersLeftJoin() {
		typ, first, second = connector.LeftJoin, 1, 0
	}
	scans := [2]*scan{s.join.left, s.join.right}
	var sides [2]source
	for _, i := range []int{first, second} {
		var err error
		if i == first && scans[i].join != nil && len(scans[i].filters) == 0 {
			sides[i], err = w.join(scans[i], wantedOf[i]) // Joins group to the left.
		} else {
			sides[i], err = w.side(scans[i], wantedOf[i])
		}
		if err != nil {
			return source{}, err
		}
	}
	names := slices.Concat(sides[0].names, sides[1].names)
	on, err := s.writer(names).conjunction(s.join.on)
	sql := fmt.Sprintf("%s %s %s ON %s", sides[first].sql, typ, sides[second].sql, strings.Join(on, " AND "))
	return source{sql, names}, err
}

// side writes one side of a join under an alias of its own.
func (w *selectWriter) side(s *scan, wanted []int) (source, error) {
	names := s.bareNames()
	var sql string
	if s.join == nil && len(s.samples) == 0 && len(s.filters) == 0 {
		sql = w.tableName(s.table)
	} else {
		query, err := w.query(s, wanted, func(input int, column Operand) string {
			if s.join == nil {
				return column.SQL
			}
			names[input] = "c" + strconv.Itoa(input) // A join's names may repeat.
			return column.SQL + " AS " + names[input]
		})
		if err != nil {
			return source{}, err
		}
		sql = "(" + query + ")"
	}
	w.aliases++
	alias := "t" + strconv.Itoa(w.aliases)
	for i, name := range names {
		names[i] = alias + "." + name
	}
	return source{sql + " AS " + alias, names}, nil
}

func (w *selectWriter) tableName(table *Table) string {
	return w.dialect.Quote(table.Name.Schema) + "." + w.dialect.Quote(table.Name.Name)
}

func (s *scan) bareNames() []string {
	names := make([]string, len(s.inputs))
	for i, column := range s.inputs {
		names[i] = s.dialect.Quote(column.Name)
	}
	return names
}

// writer writes expressions over the scan's inputs, under the given names.
func (s *scan) writer(names []string) exprWriter {
	return exprWriter{s.dialect, func(index int) (Operand, bool) {
		if index < 0 || index >= len(s.inputs) {
			return Operand{}, false
		}
		return Operand{SQL: names[index], Type: s.inputs[index].Type, Column: s.inputs[index]}, true
	}}
}

// bareWriter serves to find out whether an expression can be written.
func (s *scan) bareWriter() exprWriter { return s.writer(s.bareNames()) }

// inputsOf returns the inputs that accepted conditions mention.
func (s *scan) inputsOf(conditions []connector.Expr) []int {
	var inputs []int
	bare := s.bareWriter()
	recorder := exprWriter{s.dialect, func(index int) (Operand, bool) {
		inputs = append(inputs, index)
		return bare.column(index)
	}}
	_, _ = recorder.conjunction(conditions) // A refusal shows when they are written.
	return inputs
}

func union(a, b []int) []int {
	all := slices.Concat(a, b)
	slices.Sort(all)
	return slices.Compact(all)
}
