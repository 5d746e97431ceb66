package column

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/compute"
)

// integerDigits is how many decimal digits each integer type can need.
var integerDigits = map[arrow.Type]int32{arrow.INT8: 3, arrow.INT16: 5, arrow.INT32: 10, arrow.INT64: 19}

// CanWiden reports whether every value of one type is exactly a value of another.
// Such a cast means the same to Paimon, DuckDB and Arrow, and keeps order.
func CanWiden(from, to arrow.DataType) bool {
	digits, isInteger := integerDigits[from.ID()]
	switch to := to.(type) {
	case *arrow.Int8Type, *arrow.Int16Type, *arrow.Int32Type, *arrow.Int64Type:
		return isInteger && digits <= integerDigits[to.ID()]
	case *arrow.Float32Type:
		return from.ID() == arrow.FLOAT32 || isInteger && digits <= 7
	case *arrow.Float64Type:
		return from.ID() == arrow.FLOAT32 || from.ID() == arrow.FLOAT64 || isInteger && digits <= 15
	case *arrow.Decimal128Type:
		if from, ok := from.(*arrow.Decimal128Type); ok {
			return from.Scale <= to.Scale && from.Precision-from.Scale <= to.Precision-to.Scale
		}
		return isInteger && digits <= to.Precision-to.Scale
	}
	return arrow.TypeEqual(from, to)
}

// Widen makes a cast that CanWiden allows.
func Widen(values arrow.Array, to arrow.DataType) (arrow.Array, error) {
	if arrow.TypeEqual(values.DataType(), to) {
		return values, nil
	}
	return compute.CastArray(context.Background(), values, compute.UnsafeCastOptions(to))
}
