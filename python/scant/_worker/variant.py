"""Reads and writes the binary encoding of variants, which the Parquet format specifies."""

import base64
import itertools
import json
import math
import struct
from collections.abc import Callable
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from typing import Any

# The low two bits of a value's first byte. The other six are its details.
_PRIMITIVE, _SHORT_STRING, _OBJECT, _ARRAY = range(4)
_NULL, _TRUE, _FALSE, _INT64, _DOUBLE, _DECIMAL16, _BINARY, _STRING = 0, 1, 2, 6, 7, 10, 15, 16
_DECIMAL_WIDTHS = {8: 4, 9: 8, _DECIMAL16: 16}
_MAX_DECIMAL_DIGITS = 38
_UUID = 20
_EPOCH = datetime(1970, 1, 1)

# For each primitive of a fixed size, its layout and what makes its value.
_FIXED: dict[int, tuple[str, Callable[[Any], Any]]] = {
    3: ("<b", int),
    4: ("<h", int),
    5: ("<i", int),
    _INT64: ("<q", int),
    _DOUBLE: ("<d", float),
    11: ("<i", lambda days: _EPOCH.date() + timedelta(days)),
    12: ("<q", lambda us: _EPOCH.replace(tzinfo=timezone.utc) + timedelta(microseconds=us)),
    13: ("<q", lambda us: _EPOCH + timedelta(microseconds=us)),
    14: ("<f", float),
}


def decode(value: bytes, metadata: bytes) -> Any:
    """Returns dicts, lists and plain values."""
    try:
        width = (metadata[0] >> 6) + 1
        (count,), at = _numbers(metadata, 1, width, 1)
        offsets, at = _numbers(metadata, at, width, count + 1)
        keys = [_take(metadata, at + i, j - i).decode() for i, j in itertools.pairwise(offsets)]
        return _decode(value, 0, keys)
    except (IndexError, struct.error, RecursionError):
        raise ValueError("its bytes are not a variant") from None


def to_json(value: Any) -> str:
    """Spells what decode() returns. The module json would lose a decimal's digits."""
    if isinstance(value, dict):
        return "{" + ",".join(f"{to_json(k)}:{to_json(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(to_json, value)) + "]"
    if isinstance(value, Decimal):
        return format(value, "f")
    if isinstance(value, bytes):
        value = base64.b64encode(value).decode()
    elif isinstance(value, date):
        value = str(value)
    elif isinstance(value, float) and not math.isfinite(value):
        value = json.dumps(value)
    return json.dumps(value, ensure_ascii=False)


def from_json(text: str) -> tuple[bytes, bytes]:
    """Returns the value and the metadata, with every size in four bytes."""
    keys: dict[str, int] = {}
    value = _encode(json.loads(text, parse_float=Decimal), keys)
    version_and_width = b"\xc1"
    return value, version_and_width + _pack(len(keys)) + _table([key.encode() for key in keys])


def _decode(data: bytes, at: int, keys: list[str]) -> Any:
    details, kind = divmod(data[at], 4)
    at += 1
    if kind == _PRIMITIVE:
        return _decode_primitive(data, at, details)
    if kind == _SHORT_STRING:
        return _take(data, at, details).decode()
    is_large = details & (16 if kind == _OBJECT else 4)
    (count,), at = _numbers(data, at, 4 if is_large else 1, 1)
    ids, at = _numbers(data, at, (details >> 2 & 3) + 1, count if kind == _OBJECT else 0)
    offsets, at = _numbers(data, at, (details & 3) + 1, count + 1)
    items = [_decode(data, at + offset, keys) for offset in offsets[:-1]]
    return items if kind == _ARRAY else {keys[i]: v for i, v in zip(ids, items, strict=True)}


def _decode_primitive(data: bytes, at: int, kind: int) -> Any:
    if kind in (_NULL, _TRUE, _FALSE):
        return None if kind == _NULL else kind == _TRUE
    if kind in _FIXED:
        layout, make = _FIXED[kind]
        return make(*struct.unpack_from(layout, data, at))
    if kind in _DECIMAL_WIDTHS:
        digits = int.from_bytes(_take(data, at + 1, _DECIMAL_WIDTHS[kind]), "little", signed=True)
        return Decimal(f"{digits}e-{data[at]}")
    if kind in (_BINARY, _STRING):
        (size,), at = _numbers(data, at, 4, 1)
        return _take(data, at, size).decode() if kind == _STRING else _take(data, at, size)
    if kind == _UUID:
        import uuid  # Slow to import, and rarely needed.

        return str(uuid.UUID(bytes=_take(data, at, 16)))
    raise ValueError(f"it holds a value of kind {kind}, which Spark's variants do not have")


def _numbers(data: bytes, at: int, width: int, count: int) -> tuple[list[int], int]:
    """Returns unsigned numbers, and the position after them."""
    run = _take(data, at, width * count)
    numbers = [int.from_bytes(run[i : i + width], "little") for i in range(0, len(run), width)]
    return numbers, at + len(run)


def _take(data: bytes, at: int, size: int) -> bytes:
    if not 0 <= size <= len(data) - at:
        raise IndexError
    return bytes(data[at : at + size])


def _encode(value: Any, keys: dict[str, int]) -> bytes:
    if isinstance(value, dict):
        names = sorted(value)
        ids = [keys.setdefault(name, len(keys)) for name in names]
        items = [_encode(value[name], keys) for name in names]
        return _head(_OBJECT, 0b11111) + _pack(len(ids), *ids) + _table(items)
    if isinstance(value, list):
        return _head(_ARRAY, 0b111) + _pack(len(value)) + _table([_encode(v, keys) for v in value])
    if isinstance(value, str):
        return _head(_PRIMITIVE, _STRING) + _pack(len(value.encode())) + value.encode()
    if value is None or isinstance(value, bool):
        return _head(_PRIMITIVE, {None: _NULL, True: _TRUE, False: _FALSE}[value])
    if isinstance(value, int) and -(2**63) <= value < 2**63:
        return _head(_PRIMITIVE, _INT64) + struct.pack("<q", value)
    return _encode_number(Decimal(value))


def _encode_number(number: Decimal) -> bytes:
    sign, digits, exponent = number.as_tuple()
    is_exact = isinstance(exponent, int) and 0 <= -exponent <= _MAX_DECIMAL_DIGITS
    if not is_exact or len(digits) > _MAX_DECIMAL_DIGITS:
        return _head(_PRIMITIVE, _DOUBLE) + struct.pack("<d", float(number))
    unscaled = int(Decimal((sign, digits, 0))).to_bytes(16, "little", signed=True)
    return _head(_PRIMITIVE, _DECIMAL16) + bytes([-int(exponent)]) + unscaled


def _head(kind: int, details: int) -> bytes:
    return bytes([details << 2 | kind])


def _table(items: list[bytes]) -> bytes:
    return _pack(0, *itertools.accumulate(map(len, items))) + b"".join(items)


def _pack(*numbers: int) -> bytes:
    return struct.pack(f"<{len(numbers)}I", *numbers)
