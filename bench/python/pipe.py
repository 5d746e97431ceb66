"""Writes one partition of a table of products.py to standard output as Arrow IPC.

    pipe.py INDEX TABLE ROWS PARTITIONS PATH

It writes one stream for each line of its input, so it can be timed warm. Tuples are
written only for the line "check". For any other they are dropped, and one byte is written.
"""

import collections
import contextlib
import fcntl
import itertools
import sys
from collections.abc import Iterator

import pyarrow as pa

from scant._standin import modules

COLUMNS = pa.schema(
    {"id": "int64", "name": "string", "price": "double", "quantity": "int32", "active": "bool"}
)


def write(batches: Iterator[pa.RecordBatch]) -> None:
    first = next(batches)
    with pa.ipc.new_stream(sys.stdout.buffer, first.schema) as stream:
        for batch in itertools.chain([first], batches):
            stream.write_batch(batch)


def main(index: str, table: str, rows: str, partitions: str, path: str) -> None:
    modules.install()  # The source imports pyspark's classes.
    from products import SOURCES

    with contextlib.suppress(AttributeError, OSError):  # Only Linux can resize a pipe.
        fcntl.fcntl(sys.stdout, fcntl.F_SETPIPE_SZ, 1 << 20)
    reader = SOURCES[table]({"rows": rows, "partitions": partitions, "path": path}).reader(None)
    for request in sys.stdin:
        produced = reader.read(reader.partitions()[int(index)])
        if table != "tuples":
            write(produced)
        elif request == "check\n":
            write(iter([pa.record_batch(list(zip(*produced, strict=True)), schema=COLUMNS)]))
        else:
            collections.deque(produced, maxlen=0)
            sys.stdout.buffer.write(b".")
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main(*sys.argv[1:])
