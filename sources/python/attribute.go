package python

import (
	"errors"
	"fmt"
	"math/big"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
)

// opaqueKey marks a column whose values in Python do not compare as the engine's
// do. The worker sets it to the name of the type that is to blame.
const opaqueKey = "scant.opaque"

// An attribute is what a Filter tests: a column, or a field of a struct column.
type attribute struct {
	path     []string
	typ      arrow.DataType
	nullable bool
}

// resolve finds the attribute that expr reads, looking through casts that keep
// every value. Its error is the reason why there is none.
func resolve(expr connector.Expr, schema *arrow.Schema) (attribute, error) {
	switch e := expr.(type) {
	case connector.Column:
		field := schema.Field(e.Index)
		if typ, opaque := field.Metadata.GetValue(opaqueKey); opaque {
			return attribute{}, fmt.Errorf("the reader and the engine would compare the type %s differently", typ)
		}
		return attribute{path: []string{field.Name}, typ: field.Type, nullable: field.Nullable}, nil
	case connector.Cast:
		// A chain could narrow what its first cast has widened.
		if _, chained := e.Input.(connector.Cast); chained {
			return attribute{}, errors.New("a Python reader has no filter for a cast of a cast")
		}
		a, err := resolve(e.Input, schema)
		if err == nil && !keepsValues(a.typ, e.Type) {
			err = fmt.Errorf("the cast from %s to %s cannot be moved to the constant",
				connector.TypeName(a.typ), connector.TypeName(e.Type))
		}
		return a, err
	case connector.Call:
		if e.Name == "struct_extract" && len(e.Args) == 2 {
			return resolveField(e.Args[0], e.Args[1], schema)
		}
		return attribute{}, fmt.Errorf("a Python reader has no filter for the function %s", e.Name)
	}
	return attribute{}, errors.New("a Python reader tests only a plain column")
}

func resolveField(parent, key connector.Expr, schema *arrow.Schema) (attribute, error) {
	a, err := resolve(parent, schema)
	if err != nil {
		return attribute{}, err
	}
	literal, _ := key.(connector.Literal)
	name, isText := literal.Value.(string)
	if record, ok := a.typ.(*arrow.StructType); ok && isText {
		if field, ok := record.FieldByName(name); ok {
			return attribute{path: append(a.path, name), typ: field.Type, nullable: true}, nil
		}
	}
	return attribute{}, fmt.Errorf("%s is not a field's name as the source spells it", key)
}

// keepsValues reports whether a cast can neither fail nor round.
func keepsValues(from, to arrow.DataType) bool {
	if arrow.TypeEqual(from, to) {
		return true
	}
	if stamp, ok := to.(*arrow.TimestampType); ok {
		return from.ID() == arrow.DATE32 && stamp.TimeZone == "" && stamp.Unit == arrow.Microsecond
	}
	if to.ID() == arrow.FLOAT64 {
		return from.ID() == arrow.INT8 || from.ID() == arrow.INT16 || from.ID() == arrow.INT32
	}
	fromMax, fromScale, fromExact := exactRange(from)
	toMax, toScale, toExact := exactRange(to)
	return fromExact && toExact && fromScale <= toScale && fromMax.Cmp(toMax) <= 0
}

// exactRange gives the largest value and the decimal places of a signed integer
// or decimal type.
func exactRange(typ arrow.DataType) (largest *big.Rat, scale int32, ok bool) {
	one := big.NewInt(1)
	if decimal, ok := typ.(*arrow.Decimal128Type); ok {
		nines := new(big.Int).Sub(powerOfTen(decimal.Precision), one)
		return new(big.Rat).SetFrac(nines, powerOfTen(decimal.Scale)), decimal.Scale, true
	}
	if integer, ok := typ.(arrow.FixedWidthDataType); ok && arrow.IsSignedInteger(typ.ID()) {
		bound := new(big.Int).Lsh(one, uint(integer.BitWidth()-1))
		return new(big.Rat).SetInt(bound.Sub(bound, one)), 0, true
	}
	return nil, 0, false
}

func powerOfTen(exponent int32) *big.Int {
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(exponent)), nil)
}
