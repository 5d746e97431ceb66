"""Gives a query's columns the types that Spark has, without changing a value."""

from collections.abc import Iterable, Iterator

import pyarrow as pa

from scant import types
from scant._worker import arrow_types
from scant._worker.errors import SourceError
from scant._worker.recast import recast

# Spark's type for each that it lacks, where one holds the same values.
_SUBSTITUTES: dict[pa.DataType, types.DataType] = {
    pa.uint8(): types.ShortType(),
    pa.uint16(): types.IntegerType(),
    pa.uint32(): types.LongType(),
    pa.uint64(): types.DecimalType(20, 0),
    pa.month_day_nano_interval(): types.DayTimeIntervalType(),
}


def spark_schema(query: pa.Schema) -> types.StructType:
    fields = []
    for field in query:
        try:
            fields.append(types.StructField(field.name, _spark_type(field.type), field.nullable))
        except SourceError as error:
            raise SourceError(f"column {field.name!r}: {error}: cast it in the query") from None
    schema = types.StructType(fields)
    arrow_types.to_arrow_schema(schema)  # It refuses a name that repeats.
    return schema


def convert(
    streams: Iterable[bytes], schema: types.StructType, for_arrow_writer: bool
) -> Iterator[pa.RecordBatch]:
    """Spark's batches have times in nanoseconds, which Python's own times cannot hold."""
    layout = arrow_types.SPARK if for_arrow_writer else arrow_types.ENGINE
    target = arrow_types.to_arrow_schema(schema, layout)
    for stream in streams:
        batch = pa.ipc.open_stream(stream).read_next_batch()
        if batch.num_rows:
            columns = list(map(_convert_column, batch.columns, target))
            yield pa.RecordBatch.from_arrays(columns, schema=target)


def _spark_type(arrow: pa.DataType) -> types.DataType:
    arrow = arrow_types.canonical(arrow)
    if pa.types.is_map(arrow):
        return types.MapType(_spark_type(arrow.key_type), _spark_type(arrow.item_type))
    if pa.types.is_list(arrow):
        return types.ArrayType(_spark_type(arrow.value_type))
    if pa.types.is_struct(arrow):
        return types.StructType([types.StructField(f.name, _spark_type(f.type)) for f in arrow])
    if arrow in _SUBSTITUTES:
        return _SUBSTITUTES[arrow]
    return arrow_types.from_arrow_type(arrow)


def _convert_column(column: pa.Array, field: pa.Field) -> pa.Array:
    try:
        converted = recast(column, field.type)
        converted.validate(full=True)  # A HUGEINT can have 39 digits.
    except (ValueError, OverflowError, pa.ArrowException) as error:
        raise SourceError(
            f"column {field.name!r} has a value that Spark's type"
            f" {arrow_types.spark_name(field.type)} cannot hold ({error}): cast it in the query"
        ) from None
    return converted
