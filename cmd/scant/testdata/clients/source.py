"""The source that is attached as py."""

from collections.abc import Iterator
from typing import Any

from scant import DataSource, DataSourceReader


class Nested(DataSource):
    @classmethod
    def name(cls) -> str:
        return "nested"

    def schema(self) -> str:
        return "n tinyint, tags array<string>, place struct<x: double>, counts map<string, int>"

    def reader(self, schema: Any) -> DataSourceReader:
        return NoReader()


class NoReader(DataSourceReader):
    def read(self, partition: Any) -> Iterator[tuple[Any, ...]]:
        raise RuntimeError("the catalog must read no rows")
