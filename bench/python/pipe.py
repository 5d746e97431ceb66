"""Writes one partition of a table of products.py to standard output as Arrow IPC.

    pipe.py INDEX TABLE ROWS PARTITIONS PATH

It writes one stream for each line of its input, so it can be timed warm.
"""

import contextlib
import fcntl
import itertools
import sys

import pyarrow as pa

from scant._standin import modules


def main(index: str, table: str, rows: str, partitions: str, path: str) -> None:
    modules.install()  # The source imports pyspark's classes.
    from products import SOURCES

    with contextlib.suppress(AttributeError, OSError):  # Only Linux can resize a pipe.
        fcntl.fcntl(sys.stdout, fcntl.F_SETPIPE_SZ, 1 << 20)
    reader = SOURCES[table]({"rows": rows, "partitions": partitions, "path": path}).reader(None)
    for _ in sys.stdin:
        batches = reader.read(reader.partitions()[int(index)])
        first = next(batches)
        with pa.ipc.new_stream(sys.stdout.buffer, first.schema) as stream:
            for batch in itertools.chain([first], batches):
                stream.write_batch(batch)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main(*sys.argv[1:])
