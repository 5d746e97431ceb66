package duck

import (
	"math"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/duckdb/duckdb-go/v2/mapping"
)

// lostInArrow reports whether DuckDB's Arrow form of a type drops part of a value,
// or holds bytes that only DuckDB can read. It frees the type.
func lostInArrow(typ mapping.LogicalType) bool {
	defer mapping.DestroyLogicalType(&typ)
	switch mapping.GetTypeId(typ) {
	case mapping.TypeBit, mapping.TypeBigNum, mapping.TypeTimeTZ, mapping.TypeUHugeInt, mapping.TypeVariant, mapping.TypeGeometry:
		return true
	case mapping.TypeList, mapping.TypeMap:
		return lostInArrow(mapping.ListTypeChildType(typ))
	case mapping.TypeArray:
		return lostInArrow(mapping.ArrayTypeChildType(typ))
	case mapping.TypeStruct, mapping.TypeUnion:
		for i := range mapping.StructTypeChildCount(typ) {
			if lostInArrow(mapping.StructTypeChildType(typ, i)) {
				return true
			}
		}
	}
	return false
}

// overflowsInArrow reports whether a result's vector holds an interval whose
// microseconds would wrap around, unchecked, when DuckDB makes them nanoseconds.
func overflowsInArrow(vector mapping.Vector, typ arrow.DataType, rows mapping.IdxT) bool {
	switch typ := typ.(type) {
	case *arrow.MonthDayNanoIntervalType:
		validity := mapping.VectorGetValidity(vector)
		for row, interval := range unsafe.Slice((*mapping.Interval)(mapping.VectorGetData(vector)), rows) {
			_, _, micros := mapping.IntervalMembers(&interval)
			if (micros > math.MaxInt64/1000 || micros < math.MinInt64/1000) && mapping.ValidityRowIsValid(validity, mapping.IdxT(row)) {
				return true
			}
		}
	case *arrow.FixedSizeListType:
		return overflowsInArrow(mapping.ArrayVectorGetChild(vector), typ.Elem(), rows*mapping.IdxT(typ.Len()))
	case arrow.ListLikeType:
		return overflowsInArrow(mapping.ListVectorGetChild(vector), typ.Elem(), mapping.ListVectorGetSize(vector))
	case *arrow.StructType:
		for i, field := range typ.Fields() {
			if overflowsInArrow(mapping.StructVectorGetChild(vector, mapping.IdxT(i)), field.Type, rows) {
				return true
			}
		}
	}
	return false
}
