"""A source of Parquet files that takes every offer, some of them only in part."""

import functools
import operator
import random
from collections.abc import Callable, Iterator
from typing import Any

import pyarrow.parquet
from pyspark.sql import datasource as spark
from pyspark.sql.types import StructType

from scant import SortOrder, TableSample

Row = dict[str, Any]

PARTITIONS = 2
TESTS: dict[type, Callable[[Any, Any], bool]] = {
    spark.EqualTo: operator.eq,
    spark.LessThan: operator.lt,
    spark.LessThanOrEqual: operator.le,
    spark.GreaterThan: operator.gt,
    spark.GreaterThanOrEqual: operator.ge,
    spark.In: lambda value, values: value in values,
    spark.StringStartsWith: str.startswith,
    spark.StringEndsWith: str.endswith,
    spark.StringContains: operator.contains,
}


def holds(condition: Any, row: Row) -> bool:
    if isinstance(condition, spark.Not):
        return not holds(condition.child, row)
    value = row[condition.attribute[0]]
    if isinstance(condition, spark.IsNull):
        return value is None
    if isinstance(condition, spark.IsNotNull):
        return value is not None
    if isinstance(condition, spark.EqualNullSafe):
        return bool(value == condition.value)
    return value is not None and TESTS[type(condition)](value, condition.value)


@functools.cache
def load(path: str) -> list[Row]:
    return list(pyarrow.parquet.read_table(path).to_pylist())


class Table(spark.DataSource):
    """A subclass names the file and its schema."""

    path = ""
    columns = ""

    def schema(self) -> str:
        return self.columns

    def reader(self, schema: StructType) -> "Reader":
        return Reader(self.path, schema.fieldNames())


class Reader(spark.DataSourceReader):
    def __init__(self, path: str, names: list[str]) -> None:
        self.path, self.names = path, names
        self.filters: list[spark.Filter] = []
        self.orders: list[SortOrder] = []
        self.sample: TableSample | None = None
        self.limit: int | None = None

    def pushSample(self, sample: TableSample) -> bool:
        self.sample = sample
        return sample.lowerBound == 0 and not sample.withReplacement

    def pushFilters(self, filters: list[spark.Filter]) -> list[spark.Filter]:
        self.filters = [f for f in filters if not isinstance(f, spark.StringEndsWith)]
        return [f for f in filters if isinstance(f, spark.StringEndsWith | spark.LessThanOrEqual)]

    def pushLimit(self, limit: int) -> bool:
        return self.pushTopN([], limit)

    def pushTopN(self, orders: list[SortOrder], limit: int) -> bool:
        self.orders, self.limit = orders, limit
        return True

    def pruneColumns(self, requiredSchema: StructType) -> bool:
        self.names = requiredSchema.fieldNames()
        return True

    def partitions(self) -> list[spark.InputPartition]:
        return [spark.InputPartition(i) for i in range(PARTITIONS)]

    def read(self, partition: spark.InputPartition) -> Iterator[tuple[Any, ...]]:
        rows = load(self.path)[partition.value :: PARTITIONS]
        if self.sample:
            draw = random.Random(self.sample.seed + partition.value)
            rows = [row for row in rows if draw.random() < self.sample.upperBound]
        rows = [row for row in rows if all(holds(f, row) for f in self.filters)]
        for order in reversed(self.orders):
            name = order.attribute[0]
            nulls = [row for row in rows if row[name] is None]
            rows = [row for row in rows if row[name] is not None]
            rows.sort(key=operator.itemgetter(name), reverse=order.descending)
            rows = nulls + rows if order.nullsFirst else rows + nulls
        for row in rows[: self.limit]:
            yield tuple(row[name] for name in self.names)
