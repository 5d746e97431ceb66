"""Sources that Spark and Scant both run, so that spark_test.go can compare what they do."""

import struct
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
from pyspark.sql import Row
from pyspark.sql.datasource import (
    DataSource,
    DataSourceArrowWriter,
    DataSourceReader,
    DataSourceWriter,
    WriterCommitMessage,
)
from pyspark.sql.pandas.types import to_arrow_schema
from pyspark.sql.types import (
    ArrayType,
    DoubleType,
    Geography,
    GeographyType,
    Geometry,
    GeometryType,
    StructType,
    UserDefinedType,
    VariantType,
    VariantVal,
)
from pyspark_datasources import ArrowDataSource as ArrowDataSource

NAN, INFINITY = float("nan"), float("inf")
LEAP_NOON = datetime(2024, 2, 29, 12, 0, 0, 1)
INDIA = timezone(timedelta(hours=5, minutes=30))

# Each list is a column, with NULLs below its end.
VALUES = {
    "boolean": [True, False],
    "tinyint": [-128, 127, 2.0],
    "smallint": [-32768, 32767],
    "int": [-(2**31), 2**31 - 1, Decimal(7)],
    "bigint": [-(2**63), 2**63 - 1],
    "float": [0.1, -0.0, NAN, -INFINITY, 1e300, 3],
    "double": [0.1, -0.0, NAN, INFINITY, 5e-324, 2**53],
    "decimal(5,2)": [Decimal("1.005"), Decimal("1.015"), Decimal("-999.99"), Decimal("NaN")],
    "decimal(38,0)": [Decimal(10**38 - 1)],
    "decimal(38,18)": [Decimal("-0.000000000000000001")],
    "string": ["", "é😀\0\n", True, 1.5, b"a", LEAP_NOON],
    "binary": [b"", b"\0\xff", bytearray(b"a")],
    "date": [date.min, date.max, date(1582, 10, 10), LEAP_NOON, 1],
    "time": [time.min, time.max],
    "timestamp": [
        LEAP_NOON,
        LEAP_NOON.replace(tzinfo=INDIA),
        datetime(1969, 12, 31, 23, 59, 59, 999999, timezone.utc),
        datetime(2024, 11, 3, 1, 30),  # The tests' time zone has this hour twice.
    ],
    "timestamp_ntz": [datetime.min, datetime.max, LEAP_NOON],
    "interval day to second": [timedelta(microseconds=-1), timedelta(days=100_000)],
    "void": [],
    "array<int>": [[], [1, None], (2, 3)],
    "array<array<string>>": [[None, [], ["a", 1]]],
    "array<timestamp>": [[LEAP_NOON, None]],
    "map<string,decimal(3,1)>": [{}, {"b": Decimal("0.25"), "a": None}],
    "map<date,array<binary>>": [{date(2024, 1, 1): [b"a"]}],
    "struct<p:int,q:string>": [(1, "a"), {"q": "b", "other": 0}, Row(p=2, q=None), (None, None)],
    "array<struct<m:map<int,struct<d:date>>>>": [[({1: (date(2024, 1, 1),), 2: None},)]],
}
DOCUMENTS = ["null", "true", '"é\\n"', "-129", "0.125", '{"b": {"a": [1, [], {}]}, "a": 1}']
POINT = struct.pack("<BIdd", 1, 1, 1.0, 2.0)


class Listed(DataSourceReader):
    def __init__(self, items):
        self.items = items

    def read(self, partition):
        yield from self.items


class Values(DataSource):
    def schema(self):
        return ", ".join(f"c{i} {name}" for i, name in enumerate(VALUES))

    def reader(self, schema):
        height = max(map(len, VALUES.values())) + 1
        columns = [column + [None] * (height - len(column)) for column in VALUES.values()]
        return Listed(list(zip(*columns, strict=True)))


class Batches(DataSource):
    def schema(self):
        return "n bigint, t time, at timestamp, s struct<a:array<string>>, m map<string,int>"

    def reader(self, schema):
        row = {"n": 1, "t": time.max, "at": LEAP_NOON, "s": {"a": ["x", None]}, "m": [("k", 1)]}
        arrow = to_arrow_schema(schema, timezone="UTC")
        return Listed([pa.RecordBatch.from_pylist(rows, arrow) for rows in ([row, {}], [], [row])])


class Complex(UserDefinedType):
    @classmethod
    def sqlType(cls):
        return ArrayType(DoubleType())

    @classmethod
    def module(cls):
        return __name__

    def serialize(self, obj):
        return [obj.real, obj.imag]


class Stored(DataSource):
    """The types that Scant reads as plainer ones."""

    def schema(self):
        schema = StructType().add("v", VariantType()).add("z", Complex())
        return schema.add("plane", GeometryType(4326)).add("globe", GeographyType("ANY"))

    def reader(self, schema):
        others = 1 + 2j, Geometry.fromWKB(POINT, 4326), Geography.fromWKB(POINT, 4326)
        return Listed([(VariantVal.parseJson(text), *others) for text in DOCUMENTS] + [[None] * 4])


class Months(DataSource):
    def schema(self):
        return "c interval year to month"

    def reader(self, schema):
        return Listed([(None,)])


class Calendar(Months):
    def schema(self):
        return "c interval"


class Lines(WriterCommitMessage):
    def __init__(self, lines):
        self.lines = lines


class RowDumper(DataSourceWriter):
    def __init__(self, path, schema):
        self.path = path
        self.header = schema.simpleString()

    def write(self, iterator):
        return Lines([f"{name}={v!r}" for row in iterator for name, v in row.asDict().items()])

    def commit(self, messages):
        lines = [self.header, *(line for message in messages for line in message.lines)]
        Path(self.path).write_text("\n".join(lines), "utf-8")


class BatchDumper(RowDumper, DataSourceArrowWriter):
    def write(self, iterator):
        rows = [row for batch in iterator for row in batch.to_pylist()]
        return Lines([f"{name}={value!r}" for row in rows for name, value in row.items()])


class DumpRows(DataSource):
    """Writes the schema and then each value to the file in the option path."""

    def writer(self, schema, overwrite):
        return RowDumper(self.options["path"], schema)


class DumpBatches(DataSource):
    def writer(self, schema, overwrite):
        return BatchDumper(self.options["path"], schema)
