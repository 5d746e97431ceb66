"""A data source, its reader and its partitions."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import UserDict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from scant._offers import SortOrder, TableSample
from scant._standin.errors import PySparkNotImplementedError
from scant._standin.filters import Filter
from scant._standin.types import StructType
from scant._standin.writers import DataSourceWriter

__all__ = ["DataSource", "DataSourceReader", "InputPartition"]


class CaseInsensitiveDict(UserDict[str, str]):
    """A table's options. Keys are kept in lower case and found in any case."""

    def __setitem__(self, key: str, value: str) -> None:
        self.data[key.lower()] = value

    def __getitem__(self, key: str) -> str:
        return self.data[key.lower()]

    def __delitem__(self, key: str) -> None:
        del self.data[key.lower()]

    def __contains__(self, key: object) -> bool:
        return isinstance(key, str) and key.lower() in self.data


class DataSource:
    """A table. Each mention of it in a query makes an instance."""

    def __init__(self, options: Mapping[str, str]) -> None:
        self.options = options

    @classmethod
    def name(cls) -> str:
        """Returns the table's name in SQL."""
        return cls.__name__

    def schema(self) -> StructType | str:
        """Returns the columns, as a StructType or as DDL such as "id int, name string"."""
        raise PySparkNotImplementedError(f"{type(self).__name__} has no schema()")

    def reader(self, schema: StructType) -> DataSourceReader:
        """Returns a new reader. It may be called more than once for a scan."""
        raise PySparkNotImplementedError(f"{type(self).__name__} has no reader()")

    def writer(self, schema: StructType, overwrite: bool) -> DataSourceWriter:
        """Returns the writer for rows of this schema. To overwrite is the writer's own work."""
        raise PySparkNotImplementedError(f"{type(self).__name__} has no writer()")


class InputPartition:
    """A part of a table that one call of read() returns. Subclass it to carry more."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in vars(self).items())
        return f"{type(self).__name__}({fields})"


class DataSourceReader(ABC):
    """Plans and reads one scan.

    The reader is pickled between calls, so open connections inside read(). Offers
    come in the order of the methods below. Each goes to a new reader on which the
    earlier ones have been repeated, so every answer must be deterministic. A reader
    that returns False is dropped, with whatever it changed.
    """

    def pushSample(self, sample: TableSample) -> bool:
        """Returns True to draw the sample itself, before any filter. Spark never calls it.

        It must honour every field, and draw the same rows for the same seed.
        """
        return False

    def pushFilters(self, filters: list[Filter]) -> Iterable[Filter]:
        """Takes the filters that it can apply, and returns the other objects themselves.

        A filter that is not returned is not checked again. The answer must be
        deterministic: the call is repeated on a new reader before each later offer.
        """
        return filters

    def pushLimit(self, limit: int) -> bool:
        """Returns True to plan for a query that needs only this many rows.

        The limit is a hint: the reader may return more rows, but no fewer if it has
        them. A leftover filter, one that runs after the scan, blocks the offer.
        """
        return False

    def pushTopN(self, orders: list[SortOrder], limit: int) -> bool:
        """Returns True to plan for ORDER BY with LIMIT. Spark never calls it.

        The first rows in that order must be among those read, in any position. Text
        is ordered as Python orders it, so decline if a server would use a collation,
        or would put nulls elsewhere.
        """
        return False

    def pruneColumns(self, requiredSchema: StructType) -> bool:
        """Returns True if read() will yield just these columns. Spark never calls it.

        There is at least one. A filter or an order that was taken still applies,
        even if its column is not among them.
        """
        return False

    def partitions(self) -> Sequence[InputPartition]:
        """Splits the scan. What this changes on the reader does not reach read()."""
        return [InputPartition(None)]

    @abstractmethod
    def read(self, partition: Any) -> Iterator[Any]:
        """Yields a partition's rows as tuples, lists or Rows, or as pyarrow.RecordBatches."""
