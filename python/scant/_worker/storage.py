"""Replaces the values that the engine has no type for with the ones that stand for them.

A user-defined type becomes what its serialize() returns, and a variant becomes JSON text.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import pyarrow as pa

from scant import Row, types
from scant._worker import arrow_types, values, variant
from scant._worker.errors import SourceError, show
from scant._worker.recast import recast

_Converter = Callable[[Any], Any]


def stored_rows(rows: Iterator[Any], fields: list[types.StructField]) -> Iterator[Any]:
    converters = {f.name: convert for f in fields if (convert := _converter(f.dataType))}
    if not converters:
        return rows
    names = [field.name for field in fields]
    return (_stored_row(row, number, names, converters) for number, row in enumerate(rows, 1))


def stored_batches(batches: Iterator[Any], fields: list[types.StructField]) -> Iterator[Any]:
    """A batch holds a user-defined type in its stored form already."""
    variants = [field for field in fields if _holds_variant(field.dataType)]
    if not variants:
        return batches
    return (_stored_batch(batch, number, variants) for number, batch in enumerate(batches, 1))


def _stored_row(row: Any, number: int, names: list[str], converters: dict[str, _Converter]) -> Any:
    """A row of the wrong shape passes, to be reported with all the others."""
    own_names = getattr(row, "__fields__", names)
    if not isinstance(row, tuple | list) or len(row) != len(own_names):
        return row
    cells = dict(zip(own_names, row, strict=True))
    for name in converters.keys() & cells.keys():
        try:
            cells[name] = converters[name](cells[name])
        except _Misfit as error:
            raise SourceError(
                f"row {number}, column {name!r}: {show(cells[name])} does not fit: {error}"
            ) from None
    return Row(**cells)


def _stored_batch(batch: Any, number: int, variants: list[types.StructField]) -> Any:
    for field in variants:
        at = batch.schema.get_field_index(field.name) if isinstance(batch, pa.RecordBatch) else -1
        if at < 0:
            break  # The check of every batch says what is wrong with it.
        column = batch.column(at)
        expected = arrow_types.to_arrow_type(field.dataType, arrow_types.SPARK)
        try:
            column.validate(full=True)
            if arrow_types.canonical(column.type) != arrow_types.canonical(expected):
                raise ValueError(f"it is {column.type}: build it as {expected}")
            column = recast(column, arrow_types.to_arrow_type(field.dataType))
        except values.MISFITS as error:
            raise SourceError(f"batch {number}, column {field.name!r}: {error}") from None
        batch = batch.set_column(at, field.name, column)
    return batch


class _Misfit(Exception):
    """Tells our own complaints from an exception in serialize(), which keeps its traceback."""


def _holds_variant(spark: types.DataType) -> bool:
    return any(isinstance(part, types.VariantType) for part in arrow_types.parts(spark))


def _converter(spark: types.DataType) -> _Converter | None:
    """Returns None for a type whose values go to the engine as they are."""
    special = types.VariantType, types.UserDefinedType
    if not any(isinstance(part, special) for part in arrow_types.parts(spark)):
        return None
    convert = _non_null_converter(spark)
    return lambda value: None if value is None else convert(value)


def _non_null_converter(spark: types.DataType) -> _Converter:
    def inner(part: types.DataType) -> _Converter:
        return _converter(part) or (lambda value: value)

    if isinstance(spark, types.UserDefinedType):
        stored = inner(spark.sqlType())
        return lambda value: stored(spark.serialize(value))
    if isinstance(spark, types.ArrayType):
        element = inner(spark.elementType)
        return lambda value: list(map(element, _expect(value, Iterable, "a list")))
    if isinstance(spark, types.MapType):
        key, item = inner(spark.keyType), inner(spark.valueType)
        return lambda value: {key(k): item(v) for k, v in _expect(value, Mapping, "a dict").items()}
    if isinstance(spark, types.StructType):
        fields = {field.name: inner(field.dataType) for field in spark.fields}
        return lambda value: _stored_struct(value, fields)
    return _json


def _stored_struct(value: Any, fields: dict[str, _Converter]) -> Any:
    if isinstance(value, tuple):
        if len(value) != len(fields):
            raise _Misfit(f"expected {len(fields)} fields, got {len(value)}")
        value = dict(zip(fields, value, strict=True))
    elif hasattr(value, "__dict__") and not isinstance(value, Mapping):
        value = {name: getattr(value, name, None) for name in fields}
    _expect(value, Mapping, "a tuple or a dict")
    return tuple(convert(value.get(name)) for name, convert in fields.items())


def _json(value: Any) -> str:
    _expect(value, types.VariantVal, "a VariantVal")
    try:
        return variant.to_json(variant.decode(value.value, value.metadata))
    except values.MISFITS as error:
        raise _Misfit(error) from None


def _expect(value: Any, expected: type, name: str) -> Any:
    if not isinstance(value, expected):
        raise _Misfit(f"expected {name}, got {type(value).__name__}")
    return value
