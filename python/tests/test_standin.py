"""With pyspark installed, these same expectations run against its own classes."""

import pickle

import pytest

from scant import CaseInsensitiveDict, EqualNullSafe, EqualTo, Not, Row, types


def test_row():
    row = Row(a=1, b=[Row(c=2)])
    assert (row.a, row["a"], row[0], "b" in row, 1 in row) == (1, 1, 1, True, False)
    assert row.asDict(recursive=True) == {"a": 1, "b": [{"c": 2}]}
    assert repr(pickle.loads(pickle.dumps(row))) == "Row(a=1, b=[Row(c=2)])"
    assert Row("x", "y")(1, 2).y == 2
    assert not hasattr(row, "missing")
    with pytest.raises(ValueError):
        row["missing"]


def test_options_ignore_case():
    options = CaseInsensitiveDict({"Url": "x"})
    assert (options.get("URL"), options.get("other", "y"), list(options)) == ("x", "y", ["url"])


def test_filters_are_values():
    assert EqualTo(("a",), 1) == EqualTo(attribute=("a",), value=1) != EqualNullSafe(("a",), 1)
    assert repr(Not(EqualTo(("a",), 1))) == "Not(child=EqualTo(attribute=('a',), value=1))"


def test_struct_type():
    schema = types.StructType().add("a", "integer", False).add("b", types.DecimalType(5, 2))
    assert schema.fieldNames() == ["a", "b"]
    assert schema["a"] == schema[0] == types.StructField("a", types.IntegerType(), False)
    assert schema[1:].json() == (
        '{"fields":[{"metadata":{},"name":"b","nullable":true,"type":"decimal(5,2)"}],'
        '"type":"struct"}'
    )
    assert [field.dataType.typeName() for field in schema] == ["integer", "decimal"]
