"""Gathers rows, and turns them into Arrow a column at a time."""

import contextlib
import operator
from collections.abc import Iterable
from typing import Any

import pyarrow as pa

from scant._worker import packing, values
from scant._worker.arrow_types import spark_name
from scant._worker.errors import SourceError, show

# pyarrow refuses whatever it cannot make one of these without loss, so the classes need no check.
_CHECKED_BY_PYARROW = pa.bool_(), pa.float64()


class RowBuffer:
    """Rows that wait to become a batch.

    They lie end to end in one list, so a column is a slice with a stride. A row
    is appended in one step, so another thread may take rows while gather() runs.
    """

    def __init__(self, schema: pa.Schema) -> None:
        self._schema = schema
        self._names: list[str] = schema.names
        self._columns = [_Column(field) for field in schema]
        self._mutable = [i for i, column in enumerate(self._columns) if column.is_mutable]
        self._cells: list[Any] = []
        self.taken = 0

    def __len__(self) -> int:
        return len(self._cells) // len(self._names)

    def gather(self, rows: Iterable[Any]) -> None:
        cells, width = self._cells, len(self._names)
        plain_class = None if self._mutable else tuple
        for row in rows:
            if type(row) is plain_class and len(row) == width:
                cells += row
            else:
                cells += self._cells_of(row)

    def take(self) -> pa.RecordBatch:
        """Removes the rows gathered so far. After an error they are all still there."""
        width = len(self._names)
        end = len(self._cells)
        arrays = [
            column.to_array(self._cells[i:end:width], self.taken)
            for i, column in enumerate(self._columns)
        ]
        del self._cells[:end]
        self.taken += end // width
        return pa.RecordBatch.from_arrays(arrays, schema=self._schema)

    def _cells_of(self, row: Any) -> list[Any]:
        if not isinstance(row, tuple | list):
            raise self._bad_row(row, "yield only tuples, lists and Rows, or only RecordBatches")
        if len(row) != len(self._names):
            raise self._bad_row(row, f"yield one value for each of the columns {self._names}")
        names = getattr(row, "__fields__", self._names)
        if names == self._names:
            cells = list(row)
        elif sorted(names) == sorted(self._names):
            cells = list(map(dict(zip(names, row, strict=True)).get, self._names))
        else:
            raise self._bad_row(row, f"its names are {list(names)}, and must be {self._names}")
        # The generator is free to change a list or a dict once it has yielded it.
        for i in self._mutable:
            cells[i] = self._columns[i].prepare(cells[i], self.taken + len(self))
        return cells

    def _bad_row(self, row: Any, advice: str) -> SourceError:
        return SourceError(f"row {self.taken + len(self) + 1} is {show(row)}: {advice}")


class _Column:
    def __init__(self, field: pa.Field) -> None:
        self._field = field
        self._type = field.type
        self._convert = values.converter(field.type)
        self._ready = values.ready_classes(field.type)
        # Such a column's values are prepared as they arrive.
        self.is_mutable = pa.types.is_nested(field.type) or pa.types.is_binary(field.type)

    def prepare(self, value: Any, row: int) -> Any:
        try:
            return self._convert(value)
        except values.MISFITS as error:
            raise self._misfit(value, row, error) from None

    def to_array(self, cells: list[Any], first_row: int) -> pa.Array:
        try:
            array = self._build(cells)
        except values.MISFITS as error:
            raise self._first_misfit(cells, first_row, error) from None
        if isinstance(array, pa.ChunkedArray):
            raise SourceError(
                f"column {self._field.name!r} has over 2 GiB in {len(cells)} rows:"
                " yield RecordBatches of fewer rows"
            )
        if array.null_count and not self._field.nullable:
            i = array.to_pylist().index(None)
            raise self._misfit(cells[i], first_row + i, "the column is NOT NULL")
        return array

    def _build(self, cells: list[Any]) -> pa.Array:
        if self.is_mutable:
            return pa.array(cells, self._type)
        if self._type in _CHECKED_BY_PYARROW and packing.suits_pyarrow(cells):
            with contextlib.suppress(*values.MISFITS):
                return pa.array(cells, self._type)
        classes = _classes(cells)
        if not classes <= self._ready:
            cells = list(map(self._convert, cells))
            classes = _classes(cells)
        packed = packing.pack(cells, classes, self._type)
        return pa.array(cells, self._type) if packed is None else packed

    def _first_misfit(self, cells: list[Any], first_row: int, cause: Exception) -> SourceError:
        for row, value in enumerate(cells, first_row):
            try:
                self._build([value])
            except values.MISFITS as error:
                return self._misfit(value, row, error)
        return SourceError(f"column {self._field.name!r}: {cause}")

    def _misfit(self, value: Any, row: int, why: object) -> SourceError:
        return SourceError(
            f"row {row + 1}, column {self._field.name!r}: {show(value)}"
            f" does not fit the type {spark_name(self._type)}: {why}"
        )


def _classes(cells: list[Any]) -> set[type]:
    """Most columns have one class, and counting it is faster than filling a set."""
    if cells:
        first = type(cells[0])
        if type(cells[-1]) is first and operator.countOf(map(type, cells), first) == len(cells):
            return {first}
    return set(map(type, cells))
