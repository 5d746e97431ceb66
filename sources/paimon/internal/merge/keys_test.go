package merge_test

import (
	"math"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/scant-sql/scant/sources/paimon/internal/merge"
)

func TestKeysKeepPaimonsOrder(t *testing.T) {
	types, minusZero, inf := arrow.PrimitiveTypes, math.Copysign(0, -1), math.Inf(1)
	for _, rising := range []arrow.Array{
		arrayOf(arrow.FixedWidthTypes.Boolean, []bool{false, true}),
		arrayOf(types.Int8, []int8{-128, -1, 0, 127}),
		arrayOf(types.Int16, []int16{-32768, -1, 0, 256}),
		arrayOf(types.Int32, []int32{math.MinInt32, -1, 0, math.MaxInt32}),
		arrayOf(types.Int64, []int64{math.MinInt64, -1, 0, math.MaxInt64}),
		arrayOf(types.Float32, []float32{-2, -1, float32(minusZero), 0, 1, float32(inf), float32(math.NaN())}),
		arrayOf(types.Float64, []float64{-inf, -1, minusZero, 0, 1, inf, -math.NaN()}),
		arrayOf(&arrow.Decimal128Type{Precision: 38},
			[]decimal128.Num{decimal128.New(-2, 0), decimal128.FromI64(-1), decimal128.FromU64(1 << 63), decimal128.New(1, 0)}),
		arrayOf(arrow.BinaryTypes.String, []string{"", "\x00", "a", "a\x00", "a\x00\x00", "a\x01", "abcdefgh", "abcdefghi", "é"}),
	} {
		falling := make([]int8, rising.Len())
		for i := range falling {
			falling[i] = int8(127 - 30*i)
		}
		alone := merge.NewKeys(nil, []arrow.Array{rising})
		leading := merge.NewKeys(nil, []arrow.Array{rising, arrayOf(types.Int8, falling)})
		trailing := merge.NewKeys(nil, []arrow.Array{arrayOf(types.Int64, make([]int64, rising.Len())), rising})
		if !alone.Rising() || !leading.Rising() || !trailing.Rising() {
			t.Errorf("%s does not rise as a key", rising)
		}
		descending := merge.NewVersions([]arrow.Array{rising}, true)
		for i := 1; i < rising.Len(); i++ {
			if descending.Compare(i-1, &descending, i) <= 0 {
				t.Errorf("%s does not fall at %d as a descending version", rising, i)
			}
		}
	}
	if repeated := merge.NewKeys(nil, []arrow.Array{arrayOf(types.Int32, []int32{1, 1})}); repeated.Rising() {
		t.Error("a repeated key passes as rising")
	}
}
