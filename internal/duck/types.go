package duck

import "github.com/duckdb/duckdb-go/v2/mapping"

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
