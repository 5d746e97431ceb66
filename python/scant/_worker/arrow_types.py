"""Maps Spark's types to the Arrow types that the engine gets, and back."""

from collections.abc import Iterator
from typing import NamedTuple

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
}
_MAX_DECIMAL_DIGITS = 38
_SPATIAL = pa.struct([("srid", pa.int32()), ("wkb", pa.binary())])


class Layout(NamedTuple):
    """The Arrow types on which the engine and Spark differ."""

    time: pa.DataType
    variant: pa.DataType


ENGINE = Layout(pa.time64("us"), pa.string())
SPARK = Layout(pa.time64("ns"), pa.struct([("value", pa.binary()), ("metadata", pa.binary())]))


def engine_schema(schema: types.StructType) -> pa.Schema:
    """Marks the columns whose values compare otherwise in a reader than in the engine."""
    fields = []
    for spark, arrow in zip(schema.fields, to_arrow_schema(schema), strict=True):
        opaque = next(filter(_is_opaque, parts(spark.dataType)), None)
        marks = None if opaque is None else {"scant.opaque": opaque.simpleString()}
        fields.append(pa.field(arrow.name, arrow.type, arrow.nullable, marks))
    return pa.schema(fields)


def parts(spark: types.DataType) -> Iterator[types.DataType]:
    """Yields the type and every type inside it."""
    yield spark
    if isinstance(spark, types.UserDefinedType):
        yield from parts(spark.sqlType())
    elif isinstance(spark, types.ArrayType):
        yield from parts(spark.elementType)
    elif isinstance(spark, types.MapType):
        yield from parts(spark.keyType)
        yield from parts(spark.valueType)
    elif isinstance(spark, types.StructType):
        for field in spark.fields:
            yield from parts(field.dataType)


def to_arrow_schema(schema: types.StructType, layout: Layout = ENGINE) -> pa.Schema:
    """Only top-level columns keep NOT NULL."""
    _check_names(schema)
    fields = []
    for field in schema.fields:
        try:
            arrow = to_arrow_type(field.dataType, layout)
        except (SourceError, ValueError) as error:
            raise SourceError(f"column {field.name!r}: {error}") from None
        fields.append(pa.field(field.name, arrow, field.nullable))
    return pa.schema(fields)


def to_arrow_type(spark: types.DataType, layout: Layout = ENGINE) -> pa.DataType:
    if isinstance(spark, types.TimeType):
        return layout.time
    if isinstance(spark, types.VariantType):
        return layout.variant
    if type(spark) in _PLAIN_TYPES:
        return _PLAIN_TYPES[type(spark)]
    if isinstance(spark, types.GeometryType | types.GeographyType):
        return _SPATIAL
    if isinstance(spark, types.UserDefinedType):
        return to_arrow_type(spark.sqlType(), layout)
    if isinstance(spark, types.DecimalType):
        if not 0 <= spark.scale <= spark.precision <= _MAX_DECIMAL_DIGITS:
            raise SourceError(f"{spark.simpleString()} must have 0 <= scale <= precision <= 38")
        return pa.decimal128(spark.precision, spark.scale)
    if isinstance(spark, types.ArrayType):
        return pa.list_(to_arrow_type(spark.elementType, layout))
    if isinstance(spark, types.MapType):
        return pa.map_(to_arrow_type(spark.keyType, layout), to_arrow_type(spark.valueType, layout))
    if isinstance(spark, types.StructType) and spark.fields:
        _check_names(spark)
        return pa.struct([(f.name, to_arrow_type(f.dataType, layout)) for f in spark.fields])
    raise SourceError(f"Scant cannot read the type {spark.simpleString()}: declare a plainer one")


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


def _is_opaque(spark: types.DataType) -> bool:
    if isinstance(spark, types.StringType):
        return spark.collation.upper() != "UTF8_BINARY"
    stored = types.UserDefinedType, types.VariantType, types.GeometryType, types.GeographyType
    return isinstance(spark, stored)


def _check_names(struct: types.StructType) -> None:
    seen = set()
    for name in struct.names:
        if name.lower() in seen:
            raise SourceError(f"the schema has the name {name!r} twice, ignoring case: rename one")
        seen.add(name.lower())
