"""Writes the same rows in many forms of Parquet, and once as Arrow to check them by."""

import datetime
import decimal
import math
import random
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

ROWS = 6000
chance = random.Random(1)
START = datetime.datetime(1969, 12, 31, 23)


def column(kind: pa.DataType, value: Callable[[int], Any]) -> pa.Array:
    """Values that mostly rise with the row, with scattered NULLs and some pages of nothing else."""
    return pa.array(
        [None if chance.random() < 0.1 or 1000 <= i < 1500 else value(i) for i in range(ROWS)], kind
    )


def real(i: int) -> float:
    return math.nan if i % 701 == 0 else (i - 3000) / 8


table = pa.table(
    {
        "row": pa.array(range(ROWS), pa.int64()),
        "flag": column(pa.bool_(), lambda i: i > 4000 or (i > 2000 and i % 3 == 0)),
        "tiny": column(pa.int8(), lambda i: i // 30 - 100),
        "number": column(pa.int32(), lambda i: i - 3000),
        "unsigned": column(pa.uint32(), lambda i: i * 700_000),
        "huge": column(pa.uint64(), lambda i: i * 3 * 10**15),
        "single": column(pa.float32(), real),
        "real": column(pa.float64(), real),
        "money": column(pa.decimal128(9, 2), lambda i: decimal.Decimal(i - 3000) / 4),
        "wide": column(pa.decimal128(30, 2), lambda i: decimal.Decimal((i - 3000) * 10**20)),
        "text": column(pa.string(), lambda i: chr(0x30 + i // 20) + "x" * (i % 50)),
        "word": column(pa.string(), lambda i: ["", "b", "é" * 40][i % 3]),
        "fixed": column(pa.binary(3), lambda i: (i * 2500).to_bytes(3, "big")),
        "day": column(pa.date32(), lambda i: START.date() + datetime.timedelta(days=i - 3000)),
        "clock": column(pa.time64("us"), lambda i: i * 1001),
        "at": column(pa.timestamp("ms"), lambda i: START + datetime.timedelta(seconds=i)),
        "list": column(pa.list_(pa.string()), lambda i: [str(i), None][: i % 3]),
        "pair": column(
            pa.struct({"a": pa.int64(), "b": pa.bool_()}), lambda i: {"a": i, "b": i % 2 == 0}
        ),
    }
)

deltas = dict.fromkeys(["row", "number", "unsigned", "at"], "DELTA_BINARY_PACKED") | {
    "text": "DELTA_BYTE_ARRAY",
    "word": "DELTA_LENGTH_BYTE_ARRAY",
    "wide": "DELTA_BYTE_ARRAY",
    "fixed": "DELTA_BYTE_ARRAY",
    "single": "BYTE_STREAM_SPLIT",
    "real": "BYTE_STREAM_SPLIT",
    "flag": "RLE",
}
forms: dict[str, dict[str, Any]] = {
    "dictionary": {"compression": "snappy"},
    "dictionary_v2": {
        "compression": "zstd",
        "data_page_version": "2.0",
        "write_page_checksum": True,
    },
    "overflow": {
        "compression": "gzip",
        "dictionary_pagesize_limit": 1000,
        "store_decimal_as_integer": True,
    },
    "plain": {
        "compression": "none",
        "use_dictionary": False,
        "use_deprecated_int96_timestamps": True,
    },
    "delta": {"compression": "lz4", "use_dictionary": False, "column_encoding": deltas},
    "delta_v2": {
        "compression": "brotli",
        "use_dictionary": False,
        "column_encoding": deltas,
        "data_page_version": "2.0",
    },
    "no_index": {"write_page_index": False},
}
small = {
    "row_group_size": 2500,
    "data_page_size": 600,
    "write_batch_size": 50,
    "write_page_index": True,
}

folder = Path(sys.argv[1])
for name, options in forms.items():
    pq.write_table(table, folder / f"{name}.parquet", **(small | options))

blobs = pa.table({"blob": [chance.randbytes(100_000) for _ in range(100)]})
pq.write_table(blobs, folder / "blobs.wide")

as_read = {
    "unsigned": pa.int64(),
    "huge": pa.decimal128(20, 0),
    "fixed": pa.binary(),
    "at": pa.timestamp("us"),
}
schema = pa.schema([field.with_type(as_read.get(field.name, field.type)) for field in table.schema])
with pa.ipc.new_stream(str(folder / "rows.arrows"), schema) as stream:
    stream.write_table(table.cast(schema))
