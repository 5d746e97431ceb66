"""Parses Spark's DDL for schemas, which Spark itself leaves to the JVM."""

import re
from collections.abc import Callable
from typing import NoReturn

from scant import types
from scant._worker.errors import SourceError

_TOKEN = re.compile(r"""`(?:[^`]|``)*`|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|\w+|\S""")

# Each type's spellings, and how many numbers may follow them in brackets.
_SPELLINGS: list[tuple[str, Callable[..., types.DataType], tuple[int, ...]]] = [
    ("boolean", types.BooleanType, (0,)),
    ("tinyint byte", types.ByteType, (0,)),
    ("smallint short", types.ShortType, (0,)),
    ("int integer", types.IntegerType, (0,)),
    ("bigint long", types.LongType, (0,)),
    ("float real", types.FloatType, (0,)),
    ("double", types.DoubleType, (0,)),
    ("decimal dec numeric", types.DecimalType, (0, 1, 2)),
    ("string", types.StringType, (0,)),
    ("char character", types.CharType, (1,)),
    ("varchar", types.VarcharType, (1,)),
    ("binary", types.BinaryType, (0,)),
    ("date", types.DateType, (0,)),
    ("time", types.TimeType, (0, 1)),
    ("timestamp timestamp_ltz", types.TimestampType, (0,)),
    ("timestamp_ntz", types.TimestampNTZType, (0,)),
    ("variant", types.VariantType, (0,)),
    ("void", types.NullType, (0,)),
]
_SIMPLE_TYPES = {
    name: (make, counts) for names, make, counts in _SPELLINGS for name in names.split()
}
_DAY_TIME_UNITS = ["day", "hour", "minute", "second"]
_YEAR_MONTH_UNITS = ["year", "month"]


def parse_schema(text: str) -> types.StructType:
    """Parses "a int, b string" or "struct<a: int, b: string>"."""
    parser = _Parser(text)
    wrapped = parser.take("struct", "<")
    schema = parser.fields()
    if wrapped:
        parser.expect(">")
    parser.finish()
    return schema


def parse_type(text: str) -> types.DataType:
    parser = _Parser(text)
    parsed = parser.data_type()
    parser.finish()
    return parsed


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens: list[str] = _TOKEN.findall(text)
        self._at = 0

    def fields(self) -> types.StructType:
        fields = [self._field()]
        while self.take(","):
            fields.append(self._field())
        return types.StructType(fields)

    def data_type(self) -> types.DataType:
        parsed: types.DataType
        if self.take("array", "<"):
            parsed = types.ArrayType(self.data_type())
        elif self.take("map", "<"):
            key = self.data_type()
            self.expect(",")
            parsed = types.MapType(key, self.data_type())
        elif self.take("struct", "<"):
            parsed = self.fields()
        elif self.take("interval"):
            return self._interval()
        elif self.take("geometry", "("):
            return types.GeometryType(self._reference_system())
        elif self.take("geography", "("):
            return types.GeographyType(self._reference_system())
        else:
            return self._simple_type()
        self.expect(">")
        return parsed

    def take(self, *words: str) -> bool:
        """Moves past the words if they all come next."""
        ahead = self._tokens[self._at : self._at + len(words)]
        found = tuple(token.lower() for token in ahead) == words
        if found:
            self._at += len(words)
        return found

    def expect(self, word: str) -> None:
        if not self.take(word):
            self._fail(repr(word))

    def finish(self) -> None:
        if self._at < len(self._tokens):
            self._fail("a comma or the end")

    def _field(self) -> types.StructField:
        name = self._next(r"\w+|`.+`", "a column's name")
        if name.startswith("`"):
            name = name[1:-1].replace("``", "`")
        self.take(":")
        data_type = self.data_type()
        nullable = not self.take("not", "null")
        if self.take("comment"):
            comment = self._next(r"""['"].+""", "a quoted comment")[1:-1]
            return types.StructField(name, data_type, nullable, {"comment": comment})
        return types.StructField(name, data_type, nullable)

    def _simple_type(self) -> types.DataType:
        name = self._next("|".join(_SIMPLE_TYPES), "a type such as int or string").lower()
        make, counts = _SIMPLE_TYPES[name]
        numbers: list[int] = []
        if max(counts) and self.take("("):
            while not numbers or (len(numbers) < max(counts) and self.take(",")):
                numbers.append(int(self._next("[0-9]+", "a number")))
            self.expect(")")
        if len(numbers) not in counts:
            self._fail("a length in brackets")
        if name == "string" and self.take("collate"):
            return types.StringType(self._next(r"\w+", "a collation"))
        return make(*numbers)

    def _reference_system(self) -> int | str:
        srid = self._next("[0-9]+|any", "an SRID or ANY").upper()
        self.expect(")")
        return srid if srid == "ANY" else int(srid)

    def _interval(self) -> types.DataType:
        if self._tokens[self._at : self._at + 1] in ([], [","], [">"]):
            return types.CalendarIntervalType()
        first = self._next("|".join(_DAY_TIME_UNITS + _YEAR_MONTH_UNITS), "a unit of time").lower()
        units = _DAY_TIME_UNITS if first in _DAY_TIME_UNITS else _YEAR_MONTH_UNITS
        start = end = units.index(first)
        if self.take("to"):
            end = units.index(self._next("|".join(units[start + 1 :]), "a smaller unit").lower())
        if units is _DAY_TIME_UNITS:
            return types.DayTimeIntervalType(start, end)
        return types.YearMonthIntervalType(start, end)

    def _next(self, pattern: str, wanted: str) -> str:
        ended = self._at == len(self._tokens)
        if ended or not re.fullmatch(pattern, self._tokens[self._at], re.I | re.S):
            self._fail(wanted)
        self._at += 1
        return self._tokens[self._at - 1]

    def _fail(self, wanted: str) -> NoReturn:
        found = repr(self._tokens[self._at]) if self._at < len(self._tokens) else "the end"
        raise SourceError(f"in the schema {self._text!r}: expected {wanted}, found {found}")
