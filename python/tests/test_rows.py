import time
from dataclasses import dataclass
from datetime import date, datetime, timezone
from decimal import Decimal
from fractions import Fraction

import pytest

from scant import Row
from scant._worker.arrow_types import to_arrow_schema
from scant._worker.ddl import parse_schema
from scant._worker.errors import SourceError
from scant._worker.rows import RowBuffer


@dataclass
class Point:
    p: int


def convert(ddl, rows):
    buffer = RowBuffer(to_arrow_schema(parse_schema(ddl)))
    buffer.gather(rows)
    batch = buffer.take()
    batch.validate(full=True)
    return batch.column(0).to_pylist()


@pytest.mark.parametrize(
    ("spark_type", "value", "expected"),
    [
        ("int", 2.0, 2),
        ("double", 3, 3.0),
        ("string", True, "true"),
        ("string", 1.5, "1.5"),
        ("binary", bytearray(b"a"), b"a"),
        ("decimal(3,1)", Decimal("0.25"), Decimal("0.2")),
        ("decimal(3,1)", Decimal("NaN"), None),
        ("decimal(38,0)", 10**38 - 1, Decimal(10**38 - 1)),
        ("date", datetime(2024, 1, 2, 3), date(2024, 1, 2)),
        ("array<string>", (1, None), ["1", None]),
        ("map<int,array<int>>", {1: [2]}, [(1, [2])]),
        ("struct<p:int,q:int>", Row(x=1, y=2), {"p": 1, "q": 2}),
        ("struct<p:int,q:int>", {"q": 2, "other": 3}, {"p": None, "q": 2}),
        ("struct<p:int>", Point(1), {"p": 1}),
    ],
)
def test_converts(spark_type, value, expected):
    assert convert(f"c {spark_type}", [(None,), (value,)]) == [None, expected]


@pytest.mark.parametrize(
    ("spark_type", "value"),
    [
        ("int", 1.5),
        ("int", float("nan")),
        ("int", True),
        ("int", "1"),
        ("tinyint", 128),
        ("bigint", 2**64),
        ("double", "1"),
        ("boolean", 1),
        ("string", "\ud800"),
        ("binary", "a"),
        ("decimal(3,1)", Decimal(100)),
        ("decimal(3,1)", 0.5),
        ("date", "2024-01-02"),
        ("timestamp", date(2024, 1, 2)),
        ("timestamp_ntz", datetime(2024, 1, 2, tzinfo=timezone.utc)),
        ("array<string>", "abc"),
        ("array<int>", [1, 1.5]),
        ("array<tinyint>", [128]),
        ("map<string,int>", {None: 1}),
        ("struct<p:int>", (1, 2)),
        ("struct<p:int>", 1),
        ("void", 1),
    ],
)
def test_names_the_value_that_does_not_fit(spark_type, value):
    with pytest.raises(SourceError) as caught:
        convert(f"a int, c {spark_type}", [(0, None), (0, value), (0, None)])
    assert str(caught.value).startswith(f"row 2, column 'c': {value!r}")
    assert spark_type in str(caught.value)


def test_not_null_is_enforced():
    with pytest.raises(SourceError, match=r"row 2, column 'a': None .* NOT NULL"):
        convert("a int not null", [(1,), (None,)])


@pytest.mark.parametrize("row", [{"a": 1, "b": 2}, "ab", None, (1,), [1, 2, 3], Row(a=1, B=2)])
def test_names_the_row_of_the_wrong_shape(row):
    with pytest.raises(SourceError, match="row 2 is"):
        convert("a int, b int", [(1, 2), row])


def test_a_generator_may_reuse_its_lists():
    def rows(row, target):
        for i in range(3):
            target[0] = i
            yield row

    items = [None]
    assert convert("a int", rows(items, items)) == [0, 1, 2]
    assert convert("a array<int>", rows((items,), items)) == [[0], [1], [2]]


def test_a_naive_timestamp_is_in_the_local_zone(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "EAST-2")
        time.tzset()
        converted = convert("a timestamp", [(datetime(2024, 1, 1, 12),)])
    time.tzset()
    assert converted == [datetime(2024, 1, 1, 10, tzinfo=timezone.utc)]


@pytest.mark.parametrize("spark_type", ["double", "boolean"])
@pytest.mark.parametrize(
    "value", [None, True, 1, 2**53 + 1, 10**400, 1.5, Decimal(1), Fraction(1, 3), "1", b"1", [1]]
)
def test_a_long_column_takes_what_a_short_one_does(spark_type, value):
    def outcome(rows):
        try:
            return convert(f"c {spark_type}", [(value,)] + [(None,)] * rows)[0]
        except SourceError as error:
            return str(error)

    assert outcome(5000) == outcome(1)
