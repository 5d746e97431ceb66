"""Reads through the Spark source "scant", whose binary is SCANT_BIN.

    spark_source.py spark|alone

It prints an empty line when it is ready. Each line of the input is then "VERB PATH", and is
answered by a JSON list of one row.
"""

import json
import os
import sys
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from peer import start_spark
from pyspark.sql.datasource import DataSource, DataSourceReader, InputPartition

import pyspark_scant

TOTALS = """concat_ws('|', count(*), sum(id), sum(user_id), sum(length(kind)),
    sum(floor(score * 1e6)), sum(bigint(amount * 100)),
    sum(unix_micros(timestamp(created_at)) & 16777215), sum(length(url)), count_if(is_mobile))"""


SETTINGS = {"spark.sql.session.timeZone": "UTC", "spark.python.unix.domain.socket.enabled": "true"}


class Ready(DataSource):
    """The least that a Python source can do: pass on Arrow batches that are in memory."""

    def schema(self) -> str:
        return """id long, user_id int, kind string, score double, amount decimal(12, 2),
            created_at timestamp_ntz, url string, is_mobile boolean"""

    def reader(self, schema: Any) -> "ReadyReader":
        return ReadyReader(self.options["path"])


class ReadyReader(DataSourceReader):
    def __init__(self, folder: str) -> None:
        self.folder = folder

    def partitions(self) -> list[InputPartition]:
        return [InputPartition(str(file)) for file in Path(self.folder).iterdir()]

    def read(self, partition: InputPartition) -> Iterator[pa.RecordBatch]:
        yield from pa.ipc.open_stream(pa.memory_map(partition.value))


@cache
def as_arrow(parquet: str) -> tempfile.TemporaryDirectory[str]:
    folder = tempfile.TemporaryDirectory()
    for file in Path(parquet).iterdir():
        table = pq.read_table(file)
        with pa.ipc.new_stream(f"{folder.name}/{file.stem}", table.schema) as stream:
            stream.write_table(table, max_chunksize=16384)
    return folder


def options(path: str) -> dict[str, str]:
    return {"attach": f"p=paimon:{path}", "table": f"p.{Path(path).name}"}


def in_spark(spark: Any, verb: str, path: str) -> object:
    if verb == "parquet":
        return spark.read.parquet(path).selectExpr(TOTALS).first()[0]
    if verb == "ready":
        return spark.read.format("Ready").load(as_arrow(path).name).selectExpr(TOTALS).first()[0]
    source = spark.read.format("scant").options(**options(path))
    if verb == "paimon":
        return source.load().selectExpr(TOTALS).first()[0]
    return source.option("task_size", "1").load().rdd.getNumPartitions()


@cache
def first_task(path: str) -> tuple[Any, Any]:
    source = pyspark_scant.DefaultSource(options(path))
    reader = source.reader(source.schema())
    return reader, reader.partitions()[0]


def rows_of_first_task(path: str) -> int:
    reader, task = first_task(path)
    return sum(batch.num_rows for batch in reader.read(task))


def main(mode: str) -> None:
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    package = str(Path(pyspark_scant.__file__).resolve().parents[1])
    spark = start_spark(SETTINGS, package) if mode == "spark" else None
    if spark:
        spark.dataSource.register(Ready)
    print(file=answers, flush=True)
    for line in sys.stdin:
        verb, path = line.rstrip("\n").split(" ", 1)
        answer = in_spark(spark, verb, path) if spark else rows_of_first_task(path)
        print(json.dumps([str(answer)]), file=answers, flush=True)
    if spark:
        spark.stop()


if __name__ == "__main__":
    main(*sys.argv[1:])
