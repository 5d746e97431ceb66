"""One table of generated products, as tuples and as Arrow batches. Every engine runs this file."""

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

        for start in range(partition.start, partition.stop, BATCH_ROWS):
            ids = pa.arange(start, min(start + BATCH_ROWS, partition.stop))
            yield pa.record_batch(
                {
                    "id": ids,
                    "name": pc.binary_join_element_wise("product", ids.cast(pa.string()), " "),
                    "price": pc.multiply(ids, 0.25),
                    "quantity": pc.bit_wise_and(ids, 127).cast(pa.int32()),
                    "active": pc.not_equal(pc.bit_wise_and(ids, 3), 0),
                }
            )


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
