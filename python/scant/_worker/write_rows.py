"""Turns batches into the Rows that a DataSourceWriter gets."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from typing import Any

import pyarrow as pa

from scant import Row, types
from scant._worker.errors import SourceError

_Converter = Callable[[Any], Any]


def rows(batches: Iterable[pa.RecordBatch], schema: types.StructType) -> Iterator[Row]:
    make_row = _row_maker(schema)
    for batch in batches:
        yield from map(make_row, zip(*map(_values, batch.columns, schema.fields), strict=True))


def _values(column: pa.Array, field: types.StructField) -> list[Any]:
    convert = _converter(field.dataType)
    try:
        values: list[Any] = column.to_pylist()
        return values if convert is _same else list(map(convert, values))
    except (ValueError, TypeError, OverflowError, OSError) as error:
        raise SourceError(
            f"column {field.name!r} has a value that Python cannot hold ({error}):"
            " cast it in the query, or use a DataSourceArrowWriter"
        ) from None


def _converter(spark: types.DataType) -> _Converter:
    convert = _non_null_converter(spark)
    return _same if convert is _same else lambda value: None if value is None else convert(value)


def _non_null_converter(spark: types.DataType) -> _Converter:
    if isinstance(spark, types.TimestampType):
        return _local_time
    if isinstance(spark, types.ArrayType):
        element = _converter(spark.elementType)
        return _same if element is _same else lambda value: list(map(element, value))
    if isinstance(spark, types.MapType):
        key, item = _converter(spark.keyType), _converter(spark.valueType)
        return lambda pairs: {key(k): item(v) for k, v in pairs}
    if isinstance(spark, types.StructType):
        make_row = _row_maker(spark)
        fields = [(field.name, _converter(field.dataType)) for field in spark.fields]
        return lambda value: make_row([convert(value[name]) for name, convert in fields])
    return _same


def _row_maker(struct: types.StructType) -> Callable[[Iterable[Any]], Row]:
    names = struct.fieldNames()

    def make_row(values: Iterable[Any]) -> Row:
        row = tuple.__new__(Row, values)
        row.__dict__["__fields__"] = names
        return row

    return make_row


def _local_time(instant: datetime) -> datetime:
    """As in Spark, it is naive. A float is exact for whole seconds only."""
    seconds = instant.replace(microsecond=0).timestamp()
    return datetime.fromtimestamp(seconds).replace(microsecond=instant.microsecond)


def _same(value: Any) -> Any:
    return value
