package mysql

import (
	"fmt"
	"math"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/internal/sqldb"
)

// Key makes text bytes, because a sort pads text even in the bytewise collation. The
// server may group by sorting, so every key must be short enough to sort whole.
func (d dialect) Key(operand sqldb.Operand, ordered bool) (sqldb.Operand, error) {
	if _, err := d.Computed(operand.Type); err != nil {
		return operand, err
	}
	facts := factsOf(operand)
	key := sqldb.Operand{SQL: d.Value(operand), Type: operand.Type}
	switch id := operand.Type.ID(); {
	case arrow.IsBaseBinary(id) && facts.bytes > maxSortBytes:
		return operand, fmt.Errorf("%s sorts by the first %d bytes only, and the value may be longer", d.Name(), maxSortBytes)
	case id == arrow.STRING && !facts.isBytes:
		key.SQL, facts.isBytes = "CAST("+apply(typeOf(operand).plain, operand.SQL)+" AS BINARY)", true
	case arrow.IsFloating(id) && !ordered:
		key.SQL = "(" + key.SQL + " + 0e0)" // Turns -0 into 0.
	case typeOf(operand).plain == "":
		return operand, nil
	}
	key.Native = facts
	return key, nil
}

// Sort knows that the server puts NULL below every value.
func (dialect) Sort(key sqldb.Operand, descending, nullsFirst bool) string {
	direction := ""
	if descending {
		direction = " DESC"
	}
	if key.NotNull || nullsFirst != descending {
		return key.SQL + direction
	}
	return key.SQL + " IS NULL" + direction + ", " + key.SQL + direction
}

func (d dialect) Aggregate(aggregate connector.Aggregate, input sqldb.Operand) (sqldb.Operand, error) {
	typ, facts := aggregate.Type, factsOf(input)
	if _, err := d.Computed(typ); err != nil {
		return input, err
	}
	if aggregate.Func == connector.Min || aggregate.Func == connector.Max {
		// A bare key lets the server read one end of an index.
		extreme := sqldb.Compute(typ, "%s(%s)", aggregate.Func, input.SQL)
		if extreme.Narrow, extreme.Native = input.Narrow, facts; typ.ID() == arrow.BINARY {
			extreme.SQL = "CAST(" + extreme.SQL + " AS BINARY)"
		}
		return extreme, nil
	}

	values := d.Value(input)
	if aggregate.Distinct {
		values = "DISTINCT " + values
	}
	sum, count := "sum("+values+")", "count("+values+")"
	total := min(largest(typ), math.Ldexp(facts.magnitude, 63))
	_, scale, isExact := sqldb.Digits(input.Type)
	switch isFloat := arrow.IsFloating(input.Type.ID()); {
	case isFloat && aggregate.Func == connector.Sum:
		// A sum that overflows would be printed as some number. Arithmetic on it fails.
		return numberUpTo(total, typ, "("+sum+" * 1e0)"), nil
	case isFloat:
		return numberUpTo(total, typ, "("+sum+" / "+count+")"), nil
	case !isExact:
		return input, fmt.Errorf("%s has no equal %s of %s", d.Name(), aggregate.Func, connector.TypeName(input.Type))
	case aggregate.Func == connector.Sum:
		return numberUpTo(total, typ, sum), nil
	case scale > 0:
		sum, count = sum+" * 1"+strings.Repeat("0", int(scale)), fmt.Sprintf("(%s * 1e%d)", count, scale)
	}
	// The server's own avg keeps only four more digits.
	return numberUpTo(total, typ, "(CAST("+sum+" AS DOUBLE) / "+count+")"), nil
}
