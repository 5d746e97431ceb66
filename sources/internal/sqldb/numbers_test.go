package sqldb

import (
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
)

func TestWidens(t *testing.T) {
	types := arrow.PrimitiveTypes
	decimal := func(precision, scale int32) arrow.DataType {
		return &arrow.Decimal128Type{Precision: precision, Scale: scale}
	}
	for _, c := range []struct {
		from, to arrow.DataType
		want     bool
	}{
		{types.Int32, types.Int64, true},
		{types.Int64, types.Int32, false},
		{types.Int32, types.Uint64, false},
		{types.Int32, decimal(12, 2), true},
		{types.Int32, decimal(11, 2), false},
		{decimal(10, 2), decimal(12, 4), true},
		{decimal(10, 2), decimal(20, 1), false},
		{decimal(9, 0), types.Int32, true},
		{decimal(10, 0), types.Int32, false},
		{types.Float32, types.Float64, true},
		{types.Float64, types.Float32, false},
		{types.Int64, types.Float64, false},
	} {
		if got := Widens(c.from, c.to); got != c.want {
			t.Errorf("Widens(%s, %s) = %t", c.from, c.to, got)
		}
	}
}
