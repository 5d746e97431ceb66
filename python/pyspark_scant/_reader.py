"""Plans a query on the driver, and reads its tasks on the executors."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql.datasource import DataSourceReader, InputPartition

from pyspark_scant import _binary, _filters, _types
from pyspark_scant._query import Query

# A limit makes the read one task, which past this many rows is the slower way.
_MOST_PUSHED_ROWS = 1_000_000


@dataclass
class Task(InputPartition):
    data: str


class Reader(DataSourceReader):
    """Overrides no offer, since Spark fails such a reader while the offer's flag is off."""

    def __init__(self, query: Query, schema: pa.Schema) -> None:
        self.query = query
        self.schema = schema

    @cached_property
    def job(self) -> dict[str, Any]:
        job = self.query.plan()
        if job["NotSplit"]:
            print(f"scant: this read runs as one task: {job['NotSplit']}", file=sys.stderr)
        return job

    def __getstate__(self) -> dict[str, Any]:
        # Spark pickles the reader before it asks for partitions. What they share is sent once so.
        return {**vars(self), "job": {"Shared": self.job["Shared"]}}

    def partitions(self) -> list[InputPartition]:
        return [Task(data) for data in self.job["Tasks"] or []]

    def read(self, partition: InputPartition | None) -> Iterator[pa.RecordBatch]:
        if not isinstance(partition, Task):  # Spark makes one up when there is none.
            return
        options, context = self.query.options, TaskContext.get()
        request = {
            **options.sources,
            "Step": "read",
            "Shared": self.job["Shared"],
            "Task": partition.data,
            "Threads": options.task_threads or max(1, int(context.cpus() if context else 1)),
            "MemoryBytes": options.task_memory,
        }
        for number, batch in enumerate(_binary.read(request)):
            if number == 0 and [*map(_types.carried_as, batch.schema.types)] != self.schema.types:
                raise _binary.ScantError("scant: the columns have changed: load the table again")
            yield _types.convert_batch(batch, self.schema)


class FilterReader(Reader):
    def pushFilters(self, filters: list[Any]) -> Iterable[Any]:
        query = self.query
        written = [_filters.condition(f, query.schema, query.text_is_plain) for f in filters]
        self.query = replace(query, conditions=tuple(filter(None, written)))
        return [f for f, sql in zip(filters, written, strict=True) if sql is None]


class LimitReader(Reader):
    def pushLimit(self, limit: int) -> bool:
        if limit > _MOST_PUSHED_ROWS:
            return False
        self.query = replace(self.query, limit=limit)
        return True


class FilterLimitReader(FilterReader, LimitReader):
    pass
