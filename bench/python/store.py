"""Writes the products to an Arrow file, for the table "stored".

store.py ROWS PATH
"""

import sys

import pyarrow as pa

from scant._standin import modules


def main(rows: str, path: str) -> None:
    modules.install()  # The source imports pyspark's classes.
    from products import BatchReader

    reader = BatchReader({"rows": rows, "partitions": "1"})
    batches = reader.read(reader.partitions()[0])
    first = next(batches)
    with pa.ipc.new_file(path, first.schema) as file:
        file.write_batch(first)
        for batch in batches:
            file.write_batch(batch)


if __name__ == "__main__":
    main(*sys.argv[1:])
