"""The conditions that pushFilters() is offered. None of them is true of NULL, except as noted."""

from dataclasses import dataclass
from typing import Any

__all__ = [
    "EqualNullSafe",
    "EqualTo",
    "Filter",
    "GreaterThan",
    "GreaterThanOrEqual",
    "In",
    "IsNotNull",
    "IsNull",
    "LessThan",
    "LessThanOrEqual",
    "Not",
    "StringContains",
    "StringEndsWith",
    "StringStartsWith",
]

# A column's name, followed by the names of fields inside it.
ColumnPath = tuple[str, ...]


class Filter:
    """A condition on one column."""


@dataclass(frozen=True)
class _OnColumn(Filter):
    attribute: ColumnPath


@dataclass(frozen=True)
class _WithValue(_OnColumn):
    value: Any


class EqualTo(_WithValue):
    """column = value"""


class EqualNullSafe(_WithValue):
    """column IS NOT DISTINCT FROM value. Its negation is true of NULL."""


class GreaterThan(_WithValue):
    """column > value"""


class GreaterThanOrEqual(_WithValue):
    """column >= value"""


class LessThan(_WithValue):
    """column < value"""


class LessThanOrEqual(_WithValue):
    """column <= value"""


class In(_WithValue):
    """The column equals an item of the list in value."""


class StringStartsWith(_WithValue):
    """The column begins with value, which has no wildcards."""


class StringEndsWith(_WithValue):
    """The column ends with value, which has no wildcards."""


class StringContains(_WithValue):
    """The column holds value, which has no wildcards."""


class IsNull(_OnColumn):
    """True of NULL alone."""


class IsNotNull(_OnColumn):
    """True of every value."""


@dataclass(frozen=True)
class Not(Filter):
    """The negation of another filter."""

    child: Filter
