"""Lays out columns of plain numbers, booleans and text in Arrow's buffers.

pyarrow.array() first imports pandas where that is installed, which takes longer
than a whole short query. It is also slower for integers, though faster for text.
"""

import importlib.util
import itertools
import operator
import struct
from collections.abc import Callable, Iterable
from typing import Any

import pyarrow as pa

_DIGITS = bytes.maketrans(b"\0\1", b"01")


def _bits(flags: Iterable[Any]) -> bytes:
    digits = bytes(flags).translate(_DIGITS)
    return int(digits[::-1], 2).to_bytes((len(digits) + 7) // 8, "little")


def _numbers(code: str) -> Callable[[list[Any]], list[bytes]]:
    return lambda cells: [struct.Struct(f"={len(cells)}{code}").pack(*cells)]


def _text(cells: list[str]) -> list[bytes]:
    text = "".join(cells)
    lengths = map(len, cells) if text.isascii() else map(len, map(str.encode, cells))
    return [*_numbers("i")([0, *itertools.accumulate(lengths)]), text.encode()]


# For each type, the class of its values and what makes its data buffers from them.
_LAYOUTS: dict[pa.DataType, tuple[type, Callable[[list[Any]], list[bytes]]]] = {
    pa.int8(): (int, _numbers("b")),
    pa.int16(): (int, _numbers("h")),
    pa.int32(): (int, _numbers("i")),
    pa.int64(): (int, _numbers("q")),
    pa.float64(): (float, _numbers("d")),
    pa.bool_(): (bool, lambda cells: [_bits(cells)]),
    pa.string(): (str, _text),
}


_MANY_CELLS = 4096
_HAS_PANDAS = importlib.util.find_spec("pandas") is not None


def suits_pyarrow(cells: list[Any]) -> bool:
    """Says that a column is long, and that pyarrow.array() will import nothing."""
    return len(cells) >= _MANY_CELLS and not _HAS_PANDAS


def pack(cells: list[Any], classes: set[type], arrow: pa.DataType) -> pa.Array | None:
    """Returns None unless the cells, which are of these classes, fit the type as they are."""
    if arrow not in _LAYOUTS:
        return None
    plain, make_buffers = _LAYOUTS[arrow]
    if plain is str and suits_pyarrow(cells):
        return None
    if not classes <= {plain, type(None)}:
        return None
    validity = None
    if type(None) in classes:
        validity = pa.py_buffer(_bits(map(operator.is_not, cells, itertools.repeat(None))))
        blank = plain()
        cells = [blank if cell is None else cell for cell in cells]
    try:
        buffers = make_buffers(cells)
    except struct.error:  # A number or an offset is out of range.
        return None
    return pa.Array.from_buffers(arrow, len(cells), [validity, *map(pa.py_buffer, buffers)])
