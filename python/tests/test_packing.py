import random

import pyarrow as pa
import pytest

from scant._worker.packing import pack


@pytest.mark.parametrize("length", [1, 7, 8, 9, 4095])
@pytest.mark.parametrize("nulls", [[], [None]])
@pytest.mark.parametrize(
    ("arrow", "choices"),
    [
        (pa.int8(), [-128, 0, 127]),
        (pa.int16(), [-(2**15), 2**15 - 1]),
        (pa.int32(), [-(2**31), 2**31 - 1]),
        (pa.int64(), [-(2**63), 2**63 - 1]),
        (pa.float64(), [0.1, -0.0, float("inf")]),
        (pa.bool_(), [False, True]),
        (pa.string(), [""]),
        (pa.string(), ["", "a\0", "bcd"]),
        (pa.string(), ["", "a", "é", "🦆x"]),
    ],
)
def test_agrees_with_pyarrow(arrow, choices, nulls, length):
    cells = random.Random(length).choices(choices + nulls, k=length)
    packed = pack(cells, set(map(type, cells)), arrow)
    packed.validate(full=True)
    assert packed.equals(pa.array(cells, arrow))


@pytest.mark.parametrize("cell", [128, 1.0, True])
def test_leaves_the_rest_to_pyarrow(cell):
    assert pack([cell], {type(cell)}, pa.int8()) is None
