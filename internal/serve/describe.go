package serve

import (
	"context"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/scant-sql/scant"
	"github.com/scant-sql/scant/internal/pgwire"
)

// planColumn is what PostgreSQL calls it, and tools look for.
const planColumn = "QUERY PLAN"

// Describe implements pgwire.Session.
func (s *Session) Describe(ctx context.Context, sql string, declared []uint32) (pgwire.Description, error) {
	r := s.newRun(ctx)
	if err := r.admit(sql); err != nil {
		return pgwire.Description{}, r.finish(err)
	}
	description, err := describe(r.ctx, r.conn, sql, declared)
	if r.explains {
		description.Columns = pgwire.TextResult("", []string{planColumn}).Columns
	}
	return description, r.finish(err)
}

// describe gives each parameter the client's type, or else the one that it meets. One
// that meets none is text, as in PostgreSQL, or a number if the statement cannot take text.
func describe(ctx context.Context, conn *scant.Conn, sql string, declared []uint32) (pgwire.Description, error) {
	found, err := conn.Describe(ctx, sql)
	if err != nil {
		return pgwire.Description{}, err
	}
	types, examples := make([]uint32, len(found.Parameters)), make([]any, len(found.Parameters))
	var open []int
	for i, parameter := range found.Parameters {
		isDeclared := i < len(declared) && declared[i] != 0
		if types[i] = pgwire.TypeNamed(parameter.Type); isDeclared {
			types[i] = declared[i]
		} else if parameter.Type == "" {
			open = append(open, i)
		}
		if examples[i] = pgwire.Example(types[i], isDeclared); types[i] == pgtype.TextOID && parameter.Type != "" {
			examples[i] = scant.Typed{Type: parameter.Type} // The example may not be one of that type's texts.
		}
	}
	if found.Schema != nil && !slices.ContainsFunc(declared, func(oid uint32) bool { return oid != 0 }) {
		return pgwire.Description{Parameters: types, Columns: columnsOf(found.Schema)}, nil
	}

	for _, i := range open {
		examples[i] = scant.Typed{Type: "VARCHAR", Value: examples[i]}
	}
	for _, numbers := range guesses(open) {
		types, examples := slices.Clone(types), slices.Clone(examples)
		for _, i := range numbers {
			types[i], examples[i] = pgtype.NumericOID, 1
		}
		if found, err = conn.Describe(ctx, sql, examples...); err == nil && found.Schema != nil {
			return pgwire.Description{Parameters: types, Columns: columnsOf(found.Schema)}, nil
		} else if ctx.Err() != nil {
			break
		}
	}
	if len(open) > 0 || err == nil {
		err = pgwire.Errorf(codeNoType, "could not determine the types of the parameters: cast them, as in $1::date")
	}
	return pgwire.Description{}, err
}

// guesses returns the sets of parameters to try as numbers: none, each of the first few alone, and all.
func guesses(open []int) [][]int {
	sets := [][]int{nil}
	for i := range min(len(open), 4) {
		sets = append(sets, open[i:i+1])
	}
	if len(open) > 1 {
		sets = append(sets, open)
	}
	return sets
}

func columnsOf(schema *arrow.Schema) []pgwire.Column {
	if schema == nil {
		return nil
	}
	columns := make([]pgwire.Column, schema.NumFields())
	for i := range columns {
		columns[i] = pgwire.ColumnOf(schema.Field(i), scant.SQLType(schema.Field(i)))
	}
	return columns
}

// planResult has a row for each line, as PostgreSQL's EXPLAIN has.
func planResult(plan *scant.Plan) *pgwire.Result {
	var rows [][]string
	for line := range strings.Lines(plan.String()) {
		rows = append(rows, []string{strings.TrimSuffix(line, "\n")})
	}
	return pgwire.TextResult("EXPLAIN", []string{planColumn}, rows...)
}
