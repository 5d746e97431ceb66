"""Runs SQL on a table of products.py in Spark or Sail.

    peer.py spark|sail TABLE ROWS PARTITIONS PATH

It prints an empty line when it is ready. Each line of the input is then a query of the
view "products", and is answered by a JSON list of rows, whose values are joined by "|".
"""

import json
import os
import sys
from typing import Any

import products
from pyspark.sql import SparkSession

SPARK_SETTINGS = {
    "spark.master": "local[*]",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.log.level": "ERROR",
    "spark.driver.memory": "2g",
    "spark.buffer.size": str(1 << 20),
    "spark.sql.adaptive.enabled": "false",
}


def start_spark(changed: dict[str, str] | None = None, workers_path: str = "") -> Any:
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    os.environ["PYSPARK_PYTHON"] = sys.executable
    os.environ["PYTHONPATH"] = workers_path or os.path.dirname(products.__file__)
    return SparkSession.builder.config(map=SPARK_SETTINGS | (changed or {})).getOrCreate()


def start_sail() -> Any:
    for signal in "TRACES", "METRICS", "LOGS":
        os.environ[f"SAIL_TELEMETRY__EXPORT_{signal}"] = "false"
    os.environ["RUST_LOG"] = "error"
    os.environ["no_grpc_proxy"] = "127.0.0.1"  # noqa: SIM112
    from pysail.spark import SparkConnectServer

    server = SparkConnectServer("127.0.0.1")
    server.start()
    session = SparkSession.builder.remote("sc://{}:{}".format(*server.listening_address)).create()
    session.sail_server = server  # The server stops when nothing refers to it.
    return session


def main(engine: str, table: str, rows: str, partitions: str, path: str) -> None:
    # Whatever else an engine prints must not pass for an answer.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    os.environ["AWS_EC2_METADATA_DISABLED"] = "true"

    session = {"spark": start_spark, "sail": start_sail}[engine]()
    session.dataSource.register(products.SOURCES[table])
    frame = session.read.format(table).options(rows=rows, partitions=partitions, path=path).load()
    frame.createOrReplaceTempView("products")
    print(file=answers, flush=True)
    for query in sys.stdin:
        answer = ["|".join(map(show, row)) for row in session.sql(query).collect()]
        print(json.dumps(answer), file=answers, flush=True)
    session.stop()


def show(value: object) -> str:
    """Writes a value as Arrow's Go library does."""
    return f"{value:g}" if isinstance(value, float) else str(value).lower()


if __name__ == "__main__":
    main(*sys.argv[1:])
