"""Spark's filters as SQL, where that keeps exactly the rows that Spark would."""

import datetime
import decimal
from typing import Any

import pyarrow as pa

from pyspark_scant._options import quote
from pyspark_scant._types import sql_type

_COMPARISONS = {
    "EqualTo": "=",
    "EqualNullSafe": "IS NOT DISTINCT FROM",
    "GreaterThan": ">",
    "GreaterThanOrEqual": ">=",
    "LessThan": "<",
    "LessThanOrEqual": "<=",
}
_NULL_TESTS = {"IsNull": "IS NULL", "IsNotNull": "IS NOT NULL"}
_MATCHES = {
    "StringStartsWith": "starts_with",
    "StringEndsWith": "ends_with",
    "StringContains": "contains",
}
_INTEGERS = ("TINYINT", "SMALLINT", "INTEGER", "BIGINT", "HUGEINT")
# The microseconds in each timestamp's unit.
_TIMESTAMPS = {
    "TIMESTAMP": 1,
    "TIMESTAMP WITH TIME ZONE": 1,
    "TIMESTAMPTZ": 1,
    "TIMESTAMP_MS": 1000,
    "TIMESTAMP_S": 1_000_000,
}


class _Unwritable(Exception):
    pass


def condition(spark_filter: Any, schema: pa.Schema, text_is_plain: bool) -> str | None:
    """Returns None for a filter that must stay in Spark."""
    try:
        return _condition(spark_filter, schema, text_is_plain)
    except _Unwritable:
        return None


def _condition(spark_filter: Any, schema: pa.Schema, text_is_plain: bool) -> str:
    kind = type(spark_filter).__name__
    if kind == "Not":
        return f"NOT ({_condition(spark_filter.child, schema, text_is_plain)})"
    path: tuple[str, ...] = getattr(spark_filter, "attribute", ())
    if len(path) != 1 or path[0] not in schema.names:
        raise _Unwritable
    column, column_type = quote(path[0]), sql_type(schema.field(path[0]))
    if kind in _NULL_TESTS:
        return f"{column} {_NULL_TESTS[kind]}"
    if column_type == "VARCHAR" and not text_is_plain:
        raise _Unwritable
    if kind in _COMPARISONS:
        return f"{column} {_COMPARISONS[kind]} {_literal(spark_filter.value, column_type)}"
    if kind in _MATCHES:
        return f"{_MATCHES[kind]}({column}, {_literal(spark_filter.value, column_type)})"
    if kind == "In" and spark_filter.value:
        return f"{column} IN ({', '.join(_literal(v, column_type) for v in spark_filter.value)})"
    raise _Unwritable


def _literal(value: object, column_type: str) -> str:
    """Refuses the types that Spark gets as text but Scant orders otherwise, such as ENUM."""

    def typed(text: object) -> str:
        return f"CAST('{text}' AS {column_type})"

    match value:
        case None:
            return "NULL"
        case bool() if column_type == "BOOLEAN":
            return str(value)
        case int() | decimal.Decimal() if column_type.removeprefix("U") in _INTEGERS:
            return str(int(value))
        case decimal.Decimal() if column_type.startswith("DECIMAL"):
            return typed(f"{value:f}")
        case float() if column_type in ("FLOAT", "DOUBLE"):
            return typed(repr(value))
        case str() if column_type == "VARCHAR" and "\0" not in value:
            return "'" + value.replace("'", "''") + "'"
        case bytes() if column_type == "BLOB":
            return f"from_hex('{value.hex()}')"
        case datetime.datetime():
            if column_type in _TIMESTAMPS and value.microsecond % _TIMESTAMPS[column_type] == 0:
                return typed(value.isoformat(" "))
        case datetime.date() if column_type == "DATE":
            return typed(value.isoformat())
    raise _Unwritable
