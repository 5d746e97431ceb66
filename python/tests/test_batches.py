import struct

import pyarrow as pa
import pytest

from scant._worker.arrow_types import to_arrow_schema
from scant._worker.batches import conform
from scant._worker.ddl import parse_schema
from scant._worker.errors import SourceError


def check(spark_type, column, name="c"):
    schema = to_arrow_schema(parse_schema(f"c {spark_type}"))
    batch = conform(pa.record_batch({name: column}), schema, 3)
    assert batch.schema == schema
    return batch.column(0)


def strings(offsets, data):
    buffers = [None, pa.py_buffer(struct.pack(f"{len(offsets)}i", *offsets)), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.string(), len(offsets) - 1, buffers)


@pytest.mark.parametrize(
    ("spark_type", "column"),
    [
        ("string", pa.array(["a", None]).dictionary_encode()),
        ("string", pa.array(["a"], pa.string_view())),
        ("int", pa.nulls(2)),
        ("array<string>", pa.array([["a"]], pa.large_list(pa.large_string()))),
        ("array<int>", pa.array([[1]], pa.list_(pa.field("element", pa.int32(), False)))),
        ("map<string,int>", pa.array([{"a": 1}], pa.map_(pa.large_string(), pa.int32()))),
        ("timestamp", pa.array([1], pa.timestamp("s", "+02:00"))),
        ("time", pa.array([1000], pa.time64("ns"))),
    ],
)
def test_other_layouts_keep_their_values(spark_type, column):
    assert check(spark_type, column).to_pylist() == column.to_pylist()


@pytest.mark.parametrize(
    ("spark_type", "column", "message"),
    [
        ("int", pa.array([1]), "it is int64, and the schema says int"),
        ("struct<a:bigint>", pa.array([{"b": 1}]), "it is struct<b: int64>"),
        ("timestamp_ntz", pa.array([1], pa.timestamp("us", "UTC")), "it is timestamp"),
        ("timestamp_ntz", pa.array([1], pa.timestamp("ns")), "lose data"),
        ("bigint not null", pa.array([1, None]), "NOT NULL"),
        ("string", strings([0, 1], b"\xff"), "UTF8"),
        ("string", strings([0, 9, 2], b"ab"), "out of bounds"),
        ("array<string>", pa.ListArray.from_arrays([0, 1], strings([0, 1], b"\xff")), "UTF8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "column",
)
def test_refuses(spark_type, column, message):
    with pytest.raises(SourceError, match=f"batch 3, column 'c': .*{message}"):
        check(spark_type, column)


def test_columns_must_have_the_schemas_names():
    with pytest.raises(SourceError, match=r"has the columns \['C'\], and must have \['c'\]"):
        check("bigint", pa.array([1]), name="C")


@pytest.mark.parametrize(
    ("offsets", "text", "message"),
    [
        ([1, 2], "é".encode(), "UTF8"),
        ([1], b"\xff", "UTF8"),
        ([9, 2], b"ab", "out of bounds"),
        ([2, 1, 2], b"ab", "non-monotonic"),
    ],
)
@pytest.mark.parametrize("skipped", [0, 100])
def test_a_long_column_is_checked_to_its_end(offsets, text, message, skipped):
    rows = 5000
    column = strings([*range(rows + 1), *(rows + end for end in offsets)], b"a" * rows + text)
    assert check("string", column[skipped:rows]).to_pylist() == ["a"] * (rows - skipped)
    with pytest.raises(SourceError, match=message):
        check("string", column[skipped:])


@pytest.mark.parametrize("value", ["", "é", None])
def test_a_long_column_need_not_hold_ascii(value):
    assert check("string", pa.array([value] * 5000, pa.string())).to_pylist() == [value] * 5000
