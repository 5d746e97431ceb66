"""Checks the RecordBatches that a reader yields. The engine reads them in place, unchecked."""

import struct
from typing import Any

import pyarrow as pa

from scant._worker.arrow_types import canonical, spark_name
from scant._worker.errors import SourceError, show

# Below this, looking for ASCII costs more than it saves.
_MIN_ASCII_ROWS = 2048


def conform(batch: Any, schema: pa.Schema, number: int) -> pa.RecordBatch:
    """Returns the batch with the schema's order and layout of columns."""
    if not isinstance(batch, pa.RecordBatch):
        raise SourceError(
            f"item {number} is {show(batch)}: after one RecordBatch, yield only RecordBatches"
        )
    same = batch.schema.equals(schema)
    if not same and sorted(batch.schema.names) != sorted(schema.names):
        raise SourceError(
            f"batch {number} has the columns {batch.schema.names}, and must have {schema.names}"
        )
    columns = []
    for i, field in enumerate(schema):
        try:
            columns.append(_conform_column(batch.column(i if same else field.name), field))
        except (SourceError, pa.ArrowException) as error:
            raise SourceError(f"batch {number}, column {field.name!r}: {error}") from None
    return batch if same else pa.RecordBatch.from_arrays(columns, schema=schema)


def _conform_column(column: pa.Array, field: pa.Field) -> pa.Array:
    if not _is_valid_ascii(column):
        column.validate(full=True)
    if column.type != field.type:
        if not _holds_same_values(column.type, field.type):
            raise SourceError(
                f"it is {column.type}, and the schema says {spark_name(field.type)}:"
                f" build it as {field.type}"
            )
        column = column.cast(field.type)  # This fails where it would lose nanoseconds.
    if column.null_count and not field.nullable:
        raise SourceError("it holds a null, and the schema says NOT NULL")
    return column


def _is_valid_ascii(column: pa.Array) -> bool:
    """ASCII is UTF-8 wherever the offsets cut it, which saves checking each value."""
    if len(column) < _MIN_ASCII_ROWS or not pa.types.is_string(column.type):
        return False
    column.view(pa.binary()).validate(full=True)
    _, offsets, text = column.buffers()
    (start,) = struct.unpack_from("=i", offsets, 4 * column.offset)
    (end,) = struct.unpack_from("=i", offsets, 4 * (column.offset + len(column)))
    return text is not None and bool(text[start:end].to_pybytes().isascii())


def _holds_same_values(actual: pa.DataType, declared: pa.DataType) -> bool:
    if pa.types.is_timestamp(actual) and pa.types.is_timestamp(declared):
        return bool(declared.tz or not actual.tz)  # As in Spark, no time zone can stand for UTC.
    return bool(pa.types.is_null(actual) or canonical(actual) == declared)
