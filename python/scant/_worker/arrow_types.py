"""Maps Spark's types to the Arrow types that the engine gets, and back."""

import pyarrow as pa

from scant import types
from scant._worker.errors import SourceError

# Where several types share an Arrow type, the first is the one that it maps back to.
_PLAIN_TYPES: dict[type[types.DataType], pa.DataType] = {
    types.NullType: pa.null(),
    types.BooleanType: pa.bool_(),
    types.ByteType: pa.int8(),
    types.ShortType: pa.int16(),
    types.IntegerType: pa.int32(),
    types.LongType: pa.int64(),
    types.FloatType: pa.float32(),
    types.DoubleType: pa.float64(),
    types.StringType: pa.string(),
    types.CharType: pa.string(),
    types.VarcharType: pa.string(),
    types.BinaryType: pa.binary(),
    types.DateType: pa.date32(),
    types.TimeType: pa.time64("us"),
    types.TimestampType: pa.timestamp("us", "UTC"),
    types.TimestampNTZType: pa.timestamp("us"),
    types.DayTimeIntervalType: pa.duration("us"),
    types.VariantType: pa.struct([("value", pa.binary()), ("metadata", pa.binary())]),
}
_MAX_DECIMAL_DIGITS = 38


def to_arrow_schema(schema: types.StructType) -> pa.Schema:
    """Only top-level columns keep NOT NULL."""
    _check_names(schema)
    fields = []
    for field in schema.fields:
        try:
            fields.append(pa.field(field.name, to_arrow_type(field.dataType), field.nullable))
        except (SourceError, ValueError) as error:
            raise SourceError(f"column {field.name!r}: {error}") from None
    return pa.schema(fields)


def to_arrow_type(spark: types.DataType) -> pa.DataType:
    if type(spark) in _PLAIN_TYPES:
        return _PLAIN_TYPES[type(spark)]
    if isinstance(spark, types.DecimalType):
        if not 0 <= spark.scale <= spark.precision <= _MAX_DECIMAL_DIGITS:
            raise SourceError(f"{spark.simpleString()} must have 0 <= scale <= precision <= 38")
        return pa.decimal128(spark.precision, spark.scale)
    if isinstance(spark, types.ArrayType):
        return pa.list_(to_arrow_type(spark.elementType))
    if isinstance(spark, types.MapType):
        return pa.map_(to_arrow_type(spark.keyType), to_arrow_type(spark.valueType))
    if isinstance(spark, types.StructType) and spark.fields:
        _check_names(spark)
        return pa.struct([(field.name, to_arrow_type(field.dataType)) for field in spark.fields])
    raise SourceError(f"Scant cannot read the type {spark!r}: declare a plainer one")


def from_arrow_schema(schema: pa.Schema | pa.StructType) -> types.StructType:
    return types.StructType(
        [types.StructField(f.name, from_arrow_type(f.type), f.nullable) for f in schema]
    )


def from_arrow_type(arrow: pa.DataType) -> types.DataType:
    arrow = canonical(arrow)
    if pa.types.is_decimal128(arrow):
        return types.DecimalType(arrow.precision, arrow.scale)
    if pa.types.is_map(arrow):
        return types.MapType(from_arrow_type(arrow.key_type), from_arrow_type(arrow.item_type))
    if pa.types.is_list(arrow):
        return types.ArrayType(from_arrow_type(arrow.value_type))
    if pa.types.is_struct(arrow):
        return from_arrow_schema(arrow)
    for spark, plain in _PLAIN_TYPES.items():
        if plain == arrow:
            return spark()
    raise SourceError(f"Spark has no type for Arrow's {arrow}")


def canonical(arrow: pa.DataType) -> pa.DataType:
    """Returns the type that the engine gets for values that Arrow can lay out in several ways."""
    kind = pa.types
    if kind.is_dictionary(arrow):
        return canonical(arrow.value_type)
    if kind.is_large_string(arrow) or kind.is_string_view(arrow):
        return pa.string()
    if kind.is_large_binary(arrow) or kind.is_binary_view(arrow):
        return pa.binary()
    if kind.is_timestamp(arrow):
        return pa.timestamp("us", "UTC" if arrow.tz else None)
    if kind.is_time(arrow):
        return pa.time64("us")
    if kind.is_duration(arrow):
        return pa.duration("us")
    if kind.is_map(arrow):
        return pa.map_(canonical(arrow.key_type), canonical(arrow.item_type))
    if kind.is_list(arrow) or kind.is_large_list(arrow) or kind.is_fixed_size_list(arrow):
        return pa.list_(canonical(arrow.value_type))
    if kind.is_struct(arrow):
        return pa.struct([(field.name, canonical(field.type)) for field in arrow])
    return arrow


def spark_name(arrow: pa.DataType) -> str:
    """Spells one of the engine's types as DDL does."""
    return from_arrow_type(arrow).simpleString()


def _check_names(struct: types.StructType) -> None:
    seen = set()
    for name in struct.names:
        if name.lower() in seen:
            raise SourceError(f"the schema has the name {name!r} twice, ignoring case: rename one")
        seen.add(name.lower())
