import collections
import dataclasses
import enum
import functools
import math
import pathlib
import subprocess
import sys
import typing

from scant._worker import pickling


def call_elsewhere(function):
    """Returns the repr of what the function gives in a process that has never seen it."""
    tests = pathlib.Path(__file__).parent
    program = (
        "import pickle, sys; sys.path[:0] = sys.argv[1:];"
        "print(repr(pickle.load(sys.stdin.buffer)()))"
    )
    command = [sys.executable, "-c", program, tests, tests.parent]
    pickled = pickling.dumps(function, "test")
    return subprocess.check_output(command, input=pickled).decode().strip()


def test_closures_stay_shared_and_may_recurse():
    calls = 0

    def factorial(n, *, one=1):
        nonlocal calls
        calls += 1
        return n * factorial(n - 1) if n else one

    assert call_elsewhere(lambda: (factorial(4), calls, math.floor(1.5))) == "(24, 5, 1)"


def test_local_classes():
    class Base:
        __slots__ = ("n",)

        def __init__(self, n):
            self.n = n

        @property
        def double(self):
            return self.times(self.n, 2)

        @staticmethod
        def times(a, b):
            return a * b

    class Child(Base):
        @classmethod
        def make(cls):
            return cls(5)

        @functools.cached_property
        def more(self):
            return super().double + 1

    child = Child(2)
    assert call_elsewhere(lambda: (child.more, Child.make().double)) == "(5, 10)"


def test_local_records_and_enums():
    class Colour(enum.Enum):
        RED = 1

        def shout(self):
            return self.name + "!"

    class Typed(typing.NamedTuple):
        n: int = 1

    @dataclasses.dataclass(frozen=True)
    class Record:
        colour: Colour
        items: list = dataclasses.field(default_factory=list)

    pair = collections.namedtuple("Pair", "a b")(1, 2)
    record = Record(Colour.RED)

    def use():
        same = dataclasses.replace(record) == Record(Colour(1))
        return same, record.colour.shout(), pair._replace(a=3), Typed()

    assert call_elsewhere(use) == "(True, 'RED!', Pair(a=3, b=2), Typed(n=1))"
