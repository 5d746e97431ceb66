"""Reads through the Spark source "scant", whose binary is SCANT_BIN.

    spark_source.py spark|alone

It prints an empty line when it is ready. Each line of the input is then "VERB PATH", and is
answered by a JSON list of one row.
"""

import json
import os
import sys
from functools import cache
from pathlib import Path
from typing import Any

from peer import start_spark

import pyspark_scant

TOTALS = """concat_ws('|', count(*), sum(id), sum(user_id), sum(length(kind)),
    sum(floor(score * 1e6)), sum(bigint(amount * 100)),
    sum(unix_micros(timestamp(created_at)) & 16777215), sum(length(url)), count_if(is_mobile))"""


def options(path: str) -> dict[str, str]:
    return {"attach": f"p=paimon:{path}", "table": f"p.{Path(path).name}"}


def in_spark(spark: Any, verb: str, path: str) -> object:
    if verb == "parquet":
        return spark.read.parquet(path).selectExpr(TOTALS).first()[0]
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
    spark = start_spark({"spark.sql.session.timeZone": "UTC"}, package) if mode == "spark" else None
    print(file=answers, flush=True)
    for line in sys.stdin:
        verb, path = line.rstrip("\n").split(" ", 1)
        answer = in_spark(spark, verb, path) if spark else rows_of_first_task(path)
        print(json.dumps([str(answer)]), file=answers, flush=True)
    if spark:
        spark.stop()


if __name__ == "__main__":
    main(*sys.argv[1:])
