"""Spark's column types."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any, ClassVar

__all__ = [
    "ArrayType",
    "BinaryType",
    "BooleanType",
    "ByteType",
    "CalendarIntervalType",
    "CharType",
    "DataType",
    "DateType",
    "DayTimeIntervalType",
    "DecimalType",
    "DoubleType",
    "FloatType",
    "GeographyType",
    "GeometryType",
    "IntegerType",
    "LongType",
    "MapType",
    "NullType",
    "ShortType",
    "StringType",
    "StructField",
    "StructType",
    "TimeType",
    "TimestampNTZType",
    "TimestampType",
    "UserDefinedType",
    "VarcharType",
    "VariantType",
    "YearMonthIntervalType",
]

# The types whose name in DDL is not their name in JSON.
_DDL_NAMES = {"byte": "tinyint", "short": "smallint", "integer": "int", "long": "bigint"}


class DataType:
    """Types are equal when their classes and parameters are."""

    _name: ClassVar[str | None] = None

    @classmethod
    def typeName(cls) -> str:
        return cls._name or cls.__name__.removesuffix("Type").lower()

    def simpleString(self) -> str:
        parameters = ",".join(map(str, vars(self).values()))
        name = self.typeName()
        return f"{name}({parameters})" if parameters else _DDL_NAMES.get(name, name)

    def jsonValue(self) -> Any:
        return self.simpleString() if vars(self) else self.typeName()

    def json(self) -> str:
        return json.dumps(self.jsonValue(), separators=(",", ":"), sort_keys=True)

    def __eq__(self, other: object) -> bool:
        return type(self) is type(other) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash(self.simpleString())

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, vars(self).values()))})"


class NullType(DataType):
    _name = "void"


class AtomicType(DataType):
    pass


class NumericType(AtomicType):
    pass


class IntegralType(NumericType):
    pass


class FractionalType(NumericType):
    pass


class ByteType(IntegralType):
    pass


class ShortType(IntegralType):
    pass


class IntegerType(IntegralType):
    pass


class LongType(IntegralType):
    pass


class FloatType(FractionalType):
    pass


class DoubleType(FractionalType):
    pass


class DecimalType(FractionalType):
    def __init__(self, precision: int = 10, scale: int = 0) -> None:
        self.precision = precision
        self.scale = scale


class BooleanType(AtomicType):
    pass


class StringType(AtomicType):
    def __init__(self, collation: str = "UTF8_BINARY") -> None:
        self.collation = collation

    def simpleString(self) -> str:
        return "string" if self.collation == "UTF8_BINARY" else f"string collate {self.collation}"


class CharType(AtomicType):
    def __init__(self, length: int) -> None:
        self.length = length


class VarcharType(AtomicType):
    def __init__(self, length: int) -> None:
        self.length = length


class BinaryType(AtomicType):
    pass


class DateType(AtomicType):
    pass


class TimeType(AtomicType):
    def __init__(self, precision: int = 6) -> None:
        self.precision = precision


class TimestampType(AtomicType):
    """An instant."""


class TimestampNTZType(AtomicType):
    """A date and a time of day, in no time zone."""

    _name = "timestamp_ntz"


class _IntervalType(AtomicType):
    _units: ClassVar[tuple[str, ...]]

    def __init__(self, startField: int | None = None, endField: int | None = None) -> None:
        if endField is None:
            endField = len(self._units) - 1 if startField is None else startField
        self.startField = startField or 0
        self.endField = endField

    def simpleString(self) -> str:
        start, end = self._units[self.startField], self._units[self.endField]
        return f"interval {start}" if start == end else f"interval {start} to {end}"


class DayTimeIntervalType(_IntervalType):
    _units = ("day", "hour", "minute", "second")
    DAY, HOUR, MINUTE, SECOND = range(4)


class YearMonthIntervalType(_IntervalType):
    _units = ("year", "month")
    YEAR, MONTH = range(2)


class VariantType(AtomicType):
    pass


class CalendarIntervalType(DataType):
    _name = "interval"


class SpatialType(AtomicType):
    def __init__(self, srid: int | str) -> None:
        """Takes the number of a spatial reference system, or "ANY"."""
        self.srid = -1 if srid == "ANY" else srid

    def simpleString(self) -> str:
        return f"{self.typeName()}({'any' if self.srid == -1 else self.srid})"


class GeometryType(SpatialType):
    pass


class GeographyType(SpatialType):
    pass


class UserDefinedType(DataType):
    """A class of your own, which a query sees in its stored form."""

    @classmethod
    def sqlType(cls) -> DataType:
        """Returns the type of the stored form."""
        raise NotImplementedError(f"{cls.__name__} has no sqlType()")

    def serialize(self, obj: Any) -> Any:
        """Returns an object's stored form."""
        raise NotImplementedError(f"{type(self).__name__} has no serialize()")

    def simpleString(self) -> str:
        return "udt"


class ArrayType(DataType):
    def __init__(self, elementType: DataType, containsNull: bool = True) -> None:
        self.elementType = elementType
        self.containsNull = containsNull

    def simpleString(self) -> str:
        return f"array<{self.elementType.simpleString()}>"

    def jsonValue(self) -> Any:
        return {"type": "array", **vars(self), "elementType": self.elementType.jsonValue()}


class MapType(DataType):
    def __init__(
        self, keyType: DataType, valueType: DataType, valueContainsNull: bool = True
    ) -> None:
        self.keyType = keyType
        self.valueType = valueType
        self.valueContainsNull = valueContainsNull

    def simpleString(self) -> str:
        return f"map<{self.keyType.simpleString()},{self.valueType.simpleString()}>"

    def jsonValue(self) -> Any:
        types = {"keyType": self.keyType.jsonValue(), "valueType": self.valueType.jsonValue()}
        return {"type": "map", **vars(self), **types}


class StructField(DataType):
    def __init__(
        self,
        name: str,
        dataType: DataType,
        nullable: bool = True,
        metadata: dict[str, Any] | None = None,
    ) -> None:
        if not isinstance(dataType, DataType):
            raise TypeError(f"the type of {name!r} is {dataType!r}: use one such as StringType()")
        self.name = name
        self.dataType = dataType
        self.nullable = nullable
        self.metadata = metadata or {}

    def simpleString(self) -> str:
        return f"{self.name}:{self.dataType.simpleString()}"

    def jsonValue(self) -> Any:
        kept = {"name": self.name, "nullable": self.nullable, "metadata": self.metadata}
        return {**kept, "type": self.dataType.jsonValue()}

    @classmethod
    def fromJson(cls, value: dict[str, Any]) -> StructField:
        data_type = _from_json(value["type"])
        return cls(value["name"], data_type, value.get("nullable", True), value.get("metadata"))


class StructType(DataType):
    def __init__(self, fields: list[StructField] | None = None) -> None:
        self.fields = list(fields or [])

    @property
    def names(self) -> list[str]:
        return [field.name for field in self.fields]

    def fieldNames(self) -> list[str]:
        return self.names

    def add(
        self,
        field: str | StructField,
        data_type: str | DataType | None = None,
        nullable: bool = True,
        metadata: dict[str, Any] | None = None,
    ) -> StructType:
        """Appends a field, and returns this same StructType."""
        if isinstance(field, str):
            if data_type is None:
                raise ValueError(f"the field {field!r} needs a type")
            if isinstance(data_type, str):
                data_type = _from_json(data_type)
            field = StructField(field, data_type, nullable, metadata)
        self.fields.append(field)
        return self

    def __iter__(self) -> Iterator[StructField]:
        return iter(self.fields)

    def __len__(self) -> int:
        return len(self.fields)

    def __getitem__(self, key: str | int | slice) -> Any:
        if isinstance(key, str):
            return {field.name: field for field in self.fields}[key]
        return StructType(self.fields[key]) if isinstance(key, slice) else self.fields[key]

    def simpleString(self) -> str:
        return f"struct<{','.join(field.simpleString() for field in self.fields)}>"

    def jsonValue(self) -> Any:
        return {"type": "struct", "fields": [field.jsonValue() for field in self.fields]}

    @classmethod
    def fromJson(cls, value: dict[str, Any]) -> StructType:
        return cls([StructField.fromJson(field) for field in value["fields"]])


def _from_json(value: str | dict[str, Any]) -> DataType:
    if isinstance(value, str):
        from scant._worker import ddl  # It imports this module.

        return ddl.parse_type(value)
    if value["type"] == "array":
        return ArrayType(_from_json(value["elementType"]), value["containsNull"])
    if value["type"] == "map":
        key, item = _from_json(value["keyType"]), _from_json(value["valueType"])
        return MapType(key, item, value["valueContainsNull"])
    return StructType.fromJson(value)
