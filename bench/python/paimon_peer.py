"""Reads the benchmark's Paimon table with a peer, or only decodes its Parquet files.

    paimon_peer.py pypaimon|pypaimon-rust|pyarrow|polars TABLE

bench/paimon_peers.go describes the requests.
"""

import json
import os
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

COLUMNS = ["id", "user_id", "kind", "score", "amount", "created_at", "url", "is_mobile"]
LIMIT = 10
# No other size from 16 to 65536 is faster, for the limit or for the merge.
OPTIONS = {"read.batch-size": "8192"}

# Measures some rows, as numbers that add up across batches.
Measure = Callable[[Any], list[int]]
# Reads all the rows or the first few, and gives the measure of each batch.
Reader = Callable[[bool, Measure], Iterable[list[int]]]


def count(batch: Any) -> list[int]:
    return [len(batch)]


def totals(batch: Any) -> list[int]:
    rows = pa.table(batch)
    terms = [
        rows["id"],
        rows["user_id"],
        pc.utf8_length(rows["kind"].cast(pa.string())),
        pc.floor(pc.multiply(rows["score"], 1e6)),
        pc.multiply(rows["amount"], pa.scalar(100, pa.int8())),
        pc.bit_wise_and(rows["created_at"].cast(pa.int64()), 0xFFFFFF),
        pc.utf8_length(rows["url"].cast(pa.string())),
        rows["is_mobile"],
    ]
    return [len(rows), *(pc.sum(term.cast(pa.int64()), min_count=0).as_py() for term in terms)]


def open_pypaimon(warehouse: Path) -> Reader:
    from pypaimon import CatalogFactory

    table = CatalogFactory.create({"warehouse": str(warehouse)}).get_table("default.events")
    # Its merge in Python is about fifty times slower than its native one.
    table = table.copy({**OPTIONS, "read.native.enabled": "true"})

    def read(limited: bool, measure: Measure) -> Iterator[list[int]]:
        builder = (
            table.new_read_builder().with_limit(LIMIT) if limited else table.new_read_builder()
        )
        return map(
            measure, builder.new_read().to_arrow_batch_reader(builder.new_scan().plan().splits())
        )

    return read


def open_pypaimon_rust(warehouse: Path) -> Reader:
    from pypaimon_rust.datafusion import PaimonCatalog

    table = PaimonCatalog({"warehouse": str(warehouse)}).get_table("default.events")

    def read(limited: bool, measure: Measure) -> Iterator[list[int]]:
        builder = table.new_read_builder(OPTIONS)
        if limited:
            builder = builder.with_limit(LIMIT)
        return map(measure, builder.new_read().read_arrow(builder.new_scan().plan().splits()))

    return read


def decoder(warehouse: Path, batches: Callable[[Path], Iterable[Any]]) -> Reader:
    """Decodes as many files at once as there are cores."""
    files = sorted(warehouse.glob("default.db/events/bucket-0/*.parquet"))
    pool = ThreadPoolExecutor(os.cpu_count())
    return lambda _, measure: pool.map(lambda file: add(map(measure, batches(file))), files)


def open_pyarrow(warehouse: Path) -> Reader:
    from pyarrow.parquet import ParquetFile

    return decoder(
        warehouse,
        lambda file: ParquetFile(file, memory_map=True).iter_batches(
            columns=COLUMNS, use_threads=False
        ),
    )


def open_polars(warehouse: Path) -> Reader:
    import polars

    return decoder(warehouse, lambda file: [polars.read_parquet(file, columns=COLUMNS)])


def add(measures: Iterable[list[int]]) -> list[int]:
    return [sum(terms) for terms in zip(*measures, strict=True)]


PEERS = {
    "pypaimon": open_pypaimon,
    "pypaimon-rust": open_pypaimon_rust,
    "pyarrow": open_pyarrow,
    "polars": open_polars,
}


def main(peer: str, table: str) -> None:
    os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
    with tempfile.TemporaryDirectory() as warehouse:
        database = Path(warehouse, "default.db")
        database.mkdir()
        (database / "events").symlink_to(Path(table).resolve())
        read = PEERS[peer](Path(warehouse))
        print(flush=True)
        for request in sys.stdin:
            measure, rows = request.split()
            answer = add(read(rows == "limit", {"count": count, "totals": totals}[measure]))
            print(json.dumps(["|".join(map(str, answer))]), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
