"""Scant's Arrow types as Spark's, with no value changed on the way."""

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import types as spark

_INTERVAL = pa.struct([("months", pa.int32()), ("days", pa.int32()), ("microseconds", pa.int64())])

# Those that Spark lacks, and one that holds all their values.
_WIDER = {
    pa.uint8(): pa.int16(),
    pa.uint16(): pa.int32(),
    pa.uint32(): pa.int64(),
    pa.uint64(): pa.decimal128(20, 0),
    pa.large_string(): pa.string(),
    pa.large_binary(): pa.binary(),
    pa.month_day_nano_interval(): _INTERVAL,
}

_SPARK = {
    pa.null(): spark.NullType(),
    pa.bool_(): spark.BooleanType(),
    pa.int8(): spark.ByteType(),
    pa.int16(): spark.ShortType(),
    pa.int32(): spark.IntegerType(),
    pa.int64(): spark.LongType(),
    pa.float32(): spark.FloatType(),
    pa.float64(): spark.DoubleType(),
    pa.string(): spark.StringType(),
    pa.binary(): spark.BinaryType(),
    pa.date32(): spark.DateType(),
    pa.timestamp("us"): spark.TimestampNTZType(),
    pa.timestamp("us", "UTC"): spark.TimestampType(),
}


def spark_field(field: pa.Field) -> spark.StructField:
    try:
        return spark.StructField(field.name, _spark_type(carried_as(field.type)))
    except KeyError:
        raise ValueError(
            f"scant: column {field.name!r} is of type {sql_type(field) or field.type}, which Spark "
            "lacks: cast it in the option query, or leave it out of the option columns"
        ) from None


def sql_type(field: pa.Field) -> str:
    name: bytes = (field.metadata or {}).get(b"scant.type", b"")
    return name.decode()


def carried_as(kind: pa.DataType) -> pa.DataType:
    """Returns the Arrow type in which Spark takes the values."""
    types = pa.types
    if types.is_dictionary(kind):
        return carried_as(kind.value_type)
    if isinstance(kind, pa.BaseExtensionType):
        return carried_as(kind.storage_type)
    if types.is_timestamp(kind):
        return pa.timestamp("us", kind.tz and "UTC")
    if types.is_time(kind):  # Spark's own TIME is off unless a setting that we cannot see is on.
        return pa.string()
    if types.is_fixed_size_binary(kind):
        return pa.binary()
    if types.is_map(kind):
        return pa.map_(carried_as(kind.key_type), carried_as(kind.item_type))
    if types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind):
        return pa.list_(pa.field("element", carried_as(kind.value_type)))
    if types.is_struct(kind):
        # The fields of a tuple have no names.
        names = [field.name or f"_{i + 1}" for i, field in enumerate(kind)]
        return pa.struct([(n, carried_as(f.type)) for n, f in zip(names, kind, strict=True)])
    return _WIDER.get(kind, kind)


def _spark_type(kind: pa.DataType) -> spark.DataType:
    if pa.types.is_decimal128(kind):
        return spark.DecimalType(kind.precision, kind.scale)
    if pa.types.is_map(kind):
        return spark.MapType(_spark_type(kind.key_type), _spark_type(kind.item_type))
    if pa.types.is_list(kind):
        return spark.ArrayType(_spark_type(kind.value_type))
    if pa.types.is_struct(kind):
        return spark.StructType([spark.StructField(f.name, _spark_type(f.type)) for f in kind])
    return _SPARK[kind]


def convert_batch(batch: pa.RecordBatch, schema: pa.Schema) -> pa.RecordBatch:
    columns = []
    for column, field in zip(batch.columns, schema, strict=True):
        try:
            columns.append(_convert(column, field.type))
        except pa.ArrowInvalid as error:
            raise ValueError(
                f"scant: column {field.name!r} has a value that Spark's type cannot hold "
                f"({error}): cast it in the option query"
            ) from None
    return pa.RecordBatch.from_arrays(columns, schema=schema)


def _convert(values: pa.Array, kind: pa.DataType) -> pa.Array:
    types, given = pa.types, values.type
    if types.is_decimal(given) and given.precision == 38:
        values.validate(full=True)  # A HUGEINT can have 39 digits.
    if given == kind and not types.is_nested(kind):
        return values
    if types.is_dictionary(given):
        return _convert(values.dictionary_decode(), kind)
    if isinstance(given, pa.BaseExtensionType):
        return _convert(values.storage, kind)
    if types.is_time(given):
        return _time_as_text(values)
    if types.is_interval(given):
        return _interval_as_struct(values)
    if types.is_struct(kind):
        fields = [_convert(f, to.type) for f, to in zip(values.flatten(), kind, strict=True)]
        return pa.StructArray.from_arrays(fields, fields=list(kind), mask=values.is_null())
    if types.is_large_list(given) or types.is_fixed_size_list(given):
        return _convert(values.cast(pa.list_(given.value_type)), kind)
    if types.is_nested(kind):  # A list, or a map, which is a list of structs.
        items = _convert(values.values, kind.field(0).type)
        buffers = values.buffers()[:2]
        return pa.Array.from_buffers(kind, len(values), buffers, -1, values.offset, [items])
    return values.cast(kind)


def _time_as_text(values: pa.Array) -> pa.Array:
    """Writes a time as Scant prints it."""
    nanoseconds = values.cast(pa.time64("ns"))
    is_day_end = pc.equal(nanoseconds.view(pa.int64()), 24 * 3600 * 10**9)
    text = pc.replace_substring_regex(nanoseconds.cast(pa.string()), r"\.?0*$", "")
    return pc.if_else(is_day_end, "24:00:00", text)


def _interval_as_struct(values: pa.Array) -> pa.Array:
    def part(kind: pa.DataType, index: int) -> pa.Array:
        count = 128 // kind.bit_width
        length, start = count * len(values), count * values.offset
        words = pa.Array.from_buffers(kind, length, [None, values.buffers()[1]], offset=start)
        return pc.list_element(pa.FixedSizeListArray.from_arrays(words, count), index)

    parts = [part(pa.int32(), 0), part(pa.int32(), 1), pc.divide(part(pa.int64(), 1), 1000)]
    return pa.StructArray.from_arrays(parts, fields=list(_INTERVAL), mask=values.is_null())
