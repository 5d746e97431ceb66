package mysql

import (
	"math"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/scant-sql/scant/sources/internal/sqldb"
)

// facts bound a value. They decide whether the server can sort it whole, and whether it can overflow.
type facts struct {
	size
	// magnitude bounds a number's absolute value.
	magnitude float64
	// isBytes marks text that has been cast to bytes, to serve as a key.
	isBytes bool
}

// size bounds the length of text, or of binary data.
type size struct{ characters, bytes int64 }

var unbounded = size{math.MaxUint32, math.MaxUint32}

func factsOf(operand sqldb.Operand) facts {
	if known, ok := operand.Native.(facts); ok {
		return known
	}
	switch {
	case operand.Literal != nil:
		return constantFacts(operand)
	case operand.Column != nil:
		return facts{size: typeOf(operand).size, magnitude: largest(operand.OwnType())}
	case len(operand.Choices) > 0:
		var all facts
		for _, choice := range operand.Choices {
			one := factsOf(choice)
			all.size = size{max(all.characters, one.characters), max(all.bytes, one.bytes)}
			all.magnitude = max(all.magnitude, one.magnitude)
		}
		return all
	}
	return facts{size: unbounded, magnitude: largest(operand.OwnType())}
}

func constantFacts(constant sqldb.Operand) facts {
	switch value := constant.Literal.Value.(type) {
	case string:
		return facts{size: size{int64(utf8.RuneCountInString(value)), int64(len(value))}}
	case []byte:
		return facts{size: size{int64(len(value)), int64(len(value))}}
	case int64:
		return facts{magnitude: math.Abs(float64(value))}
	case uint64:
		return facts{magnitude: float64(value)}
	case float64:
		return facts{magnitude: math.Abs(value)}
	case decimal128.Num:
		return facts{magnitude: math.Abs(value.ToFloat64(constant.Literal.Type.(*arrow.Decimal128Type).Scale))}
	}
	return facts{magnitude: 1}
}

// largest is the magnitude of a type's numbers.
func largest(typ arrow.DataType) float64 {
	switch id := typ.ID(); {
	case arrow.IsSignedInteger(id):
		return math.Ldexp(1, bitWidth(typ)-1)
	case arrow.IsUnsignedInteger(id):
		return math.Ldexp(1, bitWidth(typ))
	case id == arrow.DECIMAL128:
		whole, _, _ := sqldb.Digits(typ)
		return math.Pow10(int(whole))
	case id == arrow.FLOAT32:
		return math.MaxFloat32
	}
	return math.MaxFloat64
}

func bitWidth(typ arrow.DataType) int { return typ.(arrow.FixedWidthDataType).BitWidth() }

// numberUpTo returns a computed number of a known magnitude.
func numberUpTo(magnitude float64, typ arrow.DataType, sql string) sqldb.Operand {
	return sqldb.Operand{SQL: sql, Type: typ, Native: facts{magnitude: magnitude}}
}

// textUpTo returns computed text of a known size.
func textUpTo(size size, sql string) sqldb.Operand {
	return sqldb.Operand{SQL: sql, Type: arrow.BinaryTypes.String, Native: facts{size: size}}
}
