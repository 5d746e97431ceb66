"""One table of products, served in three ways. Every engine runs this file."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

import pyarrow as pa
from pyspark.sql.datasource import DataSource, DataSourceReader, InputPartition
from pyspark.sql.types import StructType

SCHEMA = "id bigint, name string, price double, quantity int, active boolean"
BATCH_ROWS = 65536


@dataclass
class Span(InputPartition):
    start: int
    stop: int


class SpanReader(DataSourceReader):
    """Options: rows and partitions."""

    def __init__(self, options: Mapping[str, str]) -> None:
        self.rows = int(options["rows"])
        self.spans = int(options["partitions"])

    def partitions(self) -> list[Span]:
        bounds = (self.rows * i // self.spans for i in range(self.spans + 1))
        return [Span(start, stop) for start, stop in pairwise(bounds)]


class TupleReader(SpanReader):
    def read(self, partition: Span) -> Iterator[tuple[int, str, float, int, bool]]:
        for i in range(partition.start, partition.stop):
            yield i, f"product {i}", i * 0.25, i & 127, i & 3 != 0


class BatchReader(SpanReader):
    def read(self, partition: Span) -> Iterator[pa.RecordBatch]:
        import pyarrow.compute as pc

        # Plain constants would cost more in some engines' environments than in others':
        # pyarrow looks for optional packages each time that it infers a type.
        prefix, space, quarter = pa.scalar("product"), pa.scalar(" "), pa.scalar(0.25)
        zero, low_two, low_seven = pa.scalar(0), pa.scalar(3), pa.scalar(127)
        for start in range(partition.start, partition.stop, BATCH_ROWS):
            ids = pa.arange(start, min(start + BATCH_ROWS, partition.stop))
            yield pa.record_batch(
                {
                    "id": ids,
                    "name": pc.binary_join_element_wise(prefix, ids.cast(pa.string()), space),
                    "price": pc.multiply(ids, quarter),
                    "quantity": pc.bit_wise_and(ids, low_seven).cast(pa.int32()),
                    "active": pc.not_equal(pc.bit_wise_and(ids, low_two), zero),
                }
            )


class FileReader(SpanReader):
    """Reads the file that store.py wrote to the option path. Its batches cost next to nothing."""

    def __init__(self, options: Mapping[str, str]) -> None:
        super().__init__(options)
        self.path = options["path"]

    def read(self, partition: Span) -> Iterator[pa.RecordBatch]:
        table = pa.ipc.open_file(pa.memory_map(self.path)).read_all()
        yield from table[partition.start : partition.stop].to_batches()


class Tuples(DataSource):
    @classmethod
    def name(cls) -> str:
        return "tuples"

    def schema(self) -> str:
        return SCHEMA

    def reader(self, schema: StructType) -> DataSourceReader:
        return TupleReader(self.options)


class Batches(DataSource):
    @classmethod
    def name(cls) -> str:
        return "batches"

    def schema(self) -> str:
        return SCHEMA

    def reader(self, schema: StructType) -> DataSourceReader:
        return BatchReader(self.options)


class Stored(DataSource):
    @classmethod
    def name(cls) -> str:
        return "stored"

    def schema(self) -> str:
        return SCHEMA

    def reader(self, schema: StructType) -> DataSourceReader:
        return FileReader(self.options)


SOURCES = {source.name(): source for source in (Tuples, Batches, Stored)}
