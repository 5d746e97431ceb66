package mysql

import (
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/sources/internal/sqldb"
)

func (d dialect) Call(name string, args []sqldb.Operand, result arrow.DataType) (sqldb.Operand, error) {
	switch {
	case name == "greatest" || name == "least":
		return d.extreme(name, args, result)
	case slices.ContainsFunc(args, sqldb.IsTemporal):
		return d.dateCall(name, args, result)
	case args[0].Type.ID() == arrow.STRING:
		return d.textCall(name, args, result)
	case slices.Contains([]string{"round", "floor", "ceil", "trunc"}, name):
		return d.rounding(name, args, result)
	case len(args) == 1 && (name == "-" || name == "abs"):
		return d.signCall(name, args[0])
	case len(args) == 2 && slices.Contains([]string{"+", "-", "*", "/", "//", "%"}, name):
		return d.arithmetic(name, args[0], args[1], result)
	}
	return args[0], d.noFunction(name, args...)
}

func (d dialect) noFunction(name string, args ...sqldb.Operand) error {
	return sqldb.NoFunction(d, sqldb.Signature(name, args))
}

// extreme passes over NULLs, where the server's GREATEST and LEAST would give NULL.
func (d dialect) extreme(name string, args []sqldb.Operand, result arrow.DataType) (sqldb.Operand, error) {
	if _, err := d.Computed(args[0].Type); err != nil || len(args) < 2 {
		return args[0], d.noFunction(name, args...)
	}
	values := make([]string, len(args))
	for i, arg := range args {
		values[i] = d.Value(arg)
	}
	filled := slices.Clone(values)
	for i, arg := range args {
		if !arg.NotNull {
			filled[i] = "coalesce(" + strings.Join(slices.Concat(values[i:], values[:i]), ", ") + ")"
		}
	}
	return sqldb.Operand{SQL: strings.ToUpper(name) + "(" + strings.Join(filled, ", ") + ")", Type: result, Choices: args}, nil
}
