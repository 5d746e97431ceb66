"""Checks single values, and puts them in the form that pyarrow converts without loss.

pyarrow alone would turn 1.5 into 1, and "abc" into a list of three letters.
"""

import decimal
import numbers
import operator
from collections.abc import Callable, Iterable, Mapping
from datetime import date, datetime, time, timedelta, timezone
from typing import Any

import pyarrow as pa

Converter = Callable[[Any], Any]

# What a converter or pyarrow raises for a value that does not fit.
MISFITS = (TypeError, ValueError, ArithmeticError, pa.ArrowException)


def converter(arrow: pa.DataType) -> Converter:
    """Returns the function that prepares a value of the type. None stays None."""
    convert = _non_null_converter(arrow)
    return lambda value: None if value is None else convert(value)


def ready_classes(arrow: pa.DataType) -> set[type]:
    """Returns the classes whose instances need no converter."""
    ready: set[type] = {type(None)}
    if pa.types.is_integer(arrow):
        return ready | {int}
    if pa.types.is_floating(arrow):
        return ready | {float}
    plain = {pa.bool_(): bool, pa.string(): str, pa.date32(): date}
    return ready | {plain.get(arrow, type(None))}


def _non_null_converter(arrow: pa.DataType) -> Converter:
    kind = pa.types
    if kind.is_integer(arrow):
        return _integer
    if kind.is_floating(arrow):
        return _float
    if kind.is_string(arrow):
        return _string
    if kind.is_decimal(arrow):
        return _decimal_converter(arrow)
    if kind.is_timestamp(arrow):
        return _instant if arrow.tz else _local_timestamp
    if kind.is_map(arrow):
        return _map_converter(arrow)
    if kind.is_list(arrow):
        return _list_converter(arrow)
    if kind.is_struct(arrow):
        return _struct_converter(arrow)
    if kind.is_binary(arrow):
        return lambda value: bytes(_expect(value, bytes, bytearray, memoryview))
    if kind.is_date(arrow):
        return lambda value: _expect(value, date, int)
    if kind.is_time(arrow):
        return lambda value: _expect(value, time)
    if kind.is_duration(arrow):
        return lambda value: _expect(value, timedelta, int)
    return lambda value: value  # pyarrow is strict about booleans and nulls.


def _expect(value: Any, *classes: type) -> Any:
    if not isinstance(value, classes):
        raise TypeError(f"expected {classes[0].__name__}, got {type(value).__name__}")
    return value


def _integer(value: Any) -> int:
    if isinstance(value, float | decimal.Decimal):
        if value != int(value):
            raise ValueError("it is not a whole number")
        return int(value)
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise TypeError(f"expected int, got {type(value).__name__}")
    return operator.index(value)


def _float(value: Any) -> float:
    return float(_expect(value, float, int, numbers.Real))


def _string(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _instant(value: Any) -> Any:
    """As in Spark, a naive datetime is in the local time zone."""
    return _expect(value, datetime).astimezone(timezone.utc)


def _local_timestamp(value: Any) -> Any:
    if _expect(value, datetime).utcoffset() is not None:
        raise ValueError("expected a datetime without a time zone")
    return value


def _decimal_converter(arrow: pa.DataType) -> Converter:
    context = decimal.Context(prec=arrow.precision, rounding=decimal.ROUND_HALF_EVEN)
    step = decimal.Decimal(1).scaleb(-arrow.scale)

    def convert(value: Any) -> decimal.Decimal | None:
        number = decimal.Decimal(_expect(value, decimal.Decimal, int))
        try:
            return None if number.is_nan() else number.quantize(step, context=context)
        except decimal.InvalidOperation:
            raise ValueError("it has too many digits") from None

    return convert


def _list_converter(arrow: pa.DataType) -> Converter:
    convert_item = converter(arrow.value_type)

    def convert(value: Any) -> list[Any]:
        if isinstance(value, str | bytes | Mapping) or not isinstance(value, Iterable):
            raise TypeError(f"expected list, got {type(value).__name__}")
        return [convert_item(item) for item in value]

    return convert


def _map_converter(arrow: pa.DataType) -> Converter:
    convert_key, convert_item = converter(arrow.key_type), converter(arrow.item_type)

    def convert(value: Any) -> list[tuple[Any, Any]]:
        if None in _expect(value, dict, Mapping):
            raise ValueError("a key is None")
        return [(convert_key(key), convert_item(item)) for key, item in value.items()]

    return convert


def _struct_converter(arrow: pa.DataType) -> Converter:
    names = [field.name for field in arrow]
    converters = [converter(field.type) for field in arrow]

    def convert(value: Any) -> tuple[Any, ...]:
        if isinstance(value, tuple):
            if len(value) != len(names):
                raise ValueError(f"expected {len(names)} fields, got {len(value)}")
            fields: Iterable[Any] = value
        elif isinstance(value, Mapping):
            fields = map(value.get, names)
        elif hasattr(value, "__dict__") or hasattr(value, "__slots__"):
            fields = (getattr(value, name, None) for name in names)
        else:
            raise TypeError(f"expected tuple or dict, got {type(value).__name__}")
        return tuple(each(field) for each, field in zip(converters, fields, strict=True))

    return convert
