"""A paged REST API as a table: SELECT * FROM py.rest(url := 'http://…') LIMIT 5."""

import json
import urllib.request
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from urllib.parse import urlencode, urlsplit

from pyspark.sql.datasource import DataSource, DataSourceReader, EqualTo, Filter, InputPartition
from pyspark.sql.types import StructType


class RestSource(DataSource):
    """Options: url, and the API's size as pages (16) of page_size (100) rows."""

    @classmethod
    def name(cls) -> str:
        return "rest"

    def schema(self) -> str:
        return "id bigint NOT NULL, name string, category string, price double"

    def reader(self, schema: StructType) -> DataSourceReader:
        return RestReader(self.options, schema.names)


@dataclass
class Page(InputPartition):
    offset: int
    size: int


class RestReader(DataSourceReader):
    def __init__(self, options: Mapping[str, str], columns: list[str]) -> None:
        if "url" not in options:
            raise ValueError("the API's address is missing: write rest(url := 'http://…')")
        self.url = options["url"]
        self.columns = columns
        self.page_size = int(options.get("page_size", "100"))
        self.rows = int(options.get("pages", "16")) * self.page_size
        self.query: dict[str, str] = {}

    def pushFilters(self, filters: list[Filter]) -> Iterator[Filter]:
        """The API can select one category. Every other filter goes back to the engine."""
        for f in filters:
            if isinstance(f, EqualTo) and f.attribute == ("category",) and not self.query:
                self.query["category"] = f.value
            else:
                yield f

    def pushLimit(self, limit: int) -> bool:
        self.rows = min(self.rows, limit)
        return True

    def partitions(self) -> list[Page]:
        offsets = range(0, self.rows, self.page_size)
        return [Page(offset, min(self.page_size, self.rows - offset)) for offset in offsets]

    def read(self, partition: Page) -> Iterator[tuple[object, ...]]:
        query = urlencode({**self.query, "offset": partition.offset, "limit": partition.size})
        for item in fetch(f"{self.url}?{query}"):
            yield tuple(item[column] for column in self.columns)


def fetch(url: str) -> list[dict[str, object]]:
    # A proxy cannot reach this machine's loopback.
    is_local = urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({} if is_local else None))
    with opener.open(url, timeout=30) as response:
        items: list[dict[str, object]] = json.load(response)
    return items
