"""What Scant offers a reader beyond Spark's filters and limit."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class SortOrder:
    """A key for pushTopN(). Its values compare as Python's do.

    None goes first if nullsFirst is set and last otherwise, in either direction.
    """

    attribute: tuple[str, ...]
    descending: bool
    nullsFirst: bool


@dataclass(frozen=True)
class TableSample:
    """A random part of a table, for pushSample().

    Each row, or each block of rows for SYSTEM, draws a number in [0, 1) and is kept
    if lowerBound <= number < upperBound. With replacement, a row is instead repeated
    a Poisson-distributed number of times, with the fraction as the mean.
    """

    lowerBound: float
    upperBound: float
    withReplacement: bool
    seed: int
    method: Literal["BERNOULLI", "SYSTEM"]

    @property
    def fraction(self) -> float:
        return self.upperBound - self.lowerBound
