"""Writes one partition of products.py's batches to standard output as Arrow IPC, with no engine.

    pipe.py ROWS PARTITIONS INDEX

It writes one stream for each line of its input, so it can be timed warm.
"""

import contextlib
import fcntl
import itertools
import sys

import pyarrow as pa

from scant._standin import modules


def main(rows: str, partitions: str, index: str) -> None:
    modules.install()  # The source imports pyspark's classes.
    from products import BatchReader

    with contextlib.suppress(AttributeError, OSError):  # Only Linux can resize a pipe.
        fcntl.fcntl(sys.stdout, fcntl.F_SETPIPE_SZ, 1 << 20)
    reader = BatchReader({"rows": rows, "partitions": partitions})
    for _ in sys.stdin:
        batches = reader.read(reader.partitions()[int(index)])
        first = next(batches)
        with pa.ipc.new_stream(sys.stdout.buffer, first.schema) as stream:
            for batch in itertools.chain([first], batches):
                stream.write_batch(batch)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main(*sys.argv[1:])
