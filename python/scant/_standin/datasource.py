"""A data source, its reader and its partitions."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import UserDict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from scant._standin.errors import PySparkNotImplementedError
from scant._standin.filters import Filter
from scant._standin.types import StructType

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


class InputPartition:
    """A part of a table that one call of read() returns. Subclass it to carry more."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in vars(self).items())
        return f"{type(self).__name__}({fields})"


class DataSourceReader(ABC):
    """Plans and reads one scan.

    The reader is pickled between calls, so open connections inside read().
    """

    def pushFilters(self, filters: list[Filter]) -> Iterable[Filter]:
        """Takes the filters that it can apply, and returns the other objects themselves.

        A filter that is not returned is not checked again. The answer must be
        deterministic: the call is repeated on a new reader before pushLimit().
        """
        return filters

    def pushLimit(self, limit: int) -> bool:
        """Returns True to plan for a query that needs only this many rows.

        The limit is a hint: the reader may return more rows, but no fewer if it has
        them. It is not offered while any filter is left to run after the scan.
        """
        return False

    def partitions(self) -> Sequence[InputPartition]:
        """Splits the scan. What this changes on the reader does not reach read()."""
        return [InputPartition(None)]

    @abstractmethod
    def read(self, partition: Any) -> Iterator[Any]:
        """Yields a partition's rows as tuples, lists or Rows, or as pyarrow.RecordBatches."""
