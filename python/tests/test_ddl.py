import pytest

from scant._worker.arrow_types import to_arrow_schema
from scant._worker.ddl import parse_schema
from scant._worker.errors import SourceError
from scant.types import StructType


@pytest.mark.parametrize(
    ("ddl", "expected"),
    [
        ("a INT, b String", "a:int,b:string"),
        ("struct<a: long>", "a:bigint"),
        ("struct struct<struct: int>", "struct:struct<struct:int>"),
        ("`a ``b``, c` byte", "a `b`, c:tinyint"),
        ("a decimal, b dec(5), c numeric(5, 2)", "a:decimal(10,0),b:decimal(5,0),c:decimal(5,2)"),
        ("a array<map<string,array<short>>>", "a:array<map<string,array<smallint>>>"),
        ("a varchar(3), b timestamp_ltz", "a:varchar(3),b:timestamp"),
        ("a interval hour, b interval day to second", "a:interval hour,b:interval day to second"),
        ("a int COMMENT 'x, y', é real", "a:int,é:float"),
    ],
)
def test_parses(ddl, expected):
    schema = parse_schema(ddl)
    assert schema.simpleString() == f"struct<{expected}>"
    assert StructType.fromJson(schema.jsonValue()) == schema


def test_not_null():
    assert [field.nullable for field in parse_schema("a int not null, b int")] == [False, True]


@pytest.mark.parametrize(
    ("ddl", "message"),
    [
        ("", "expected a column's name, found the end"),
        ("int", "expected a type such as int or string, found the end"),
        ("a int b int", "expected a comma or the end, found 'b'"),
        ("a int,", "expected a column's name"),
        ("a array<int", "expected '>'"),
        ("a varchar", "expected a length"),
        ("a decimal(1,2,3)", r"expected '\)'"),
        ("a interval second to day", "expected a smaller unit"),
        ("a decimal(39,0)", "column 'a'.*38"),
        ("a interval year", "column 'a': Scant cannot read the type interval year"),
        ("a interval, b int", "column 'a': Scant cannot read the type interval:"),
        ("a int, A int", "the name 'A' twice"),
    ],
)
def test_refuses(ddl, message):
    with pytest.raises(SourceError, match=message):
        to_arrow_schema(parse_schema(ddl))
