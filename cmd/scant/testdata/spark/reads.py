"""One read, through Spark and through Scant alone."""

import os
import subprocess
import tempfile
import time
from pathlib import Path
from urllib.parse import urlsplit

import pyarrow.parquet as pq

TABLES = Path(__file__).parents[4] / "sources/paimon/testdata"
PASSWORD = urlsplit(os.environ["SOURCE_URL"]).password
SOURCES = {
    "p": f"paimon:{TABLES}",
    "big": f"paimon:{os.environ['BUCKETED_TABLE']}",
    "pg": os.environ["SOURCE_URL"].replace(PASSWORD, "${SHOP_PASSWORD}"),
}
BIG = f'big."{Path(os.environ["BUCKETED_TABLE"]).name}"'


def options(**more):
    return {f"attach.{name}": url for name, url in SOURCES.items()} | more


def load(spark, **more):
    return spark.read.format("scant").options(**options(**more)).load()


def alone(sql, *flags):
    """Returns the sorted rows in JSON, which shows names, NULL and nesting."""
    attached = [f"--attach={name}={os.path.expandvars(url)}" for name, url in SOURCES.items()]
    command = ["scant", "query", "--format=jsonl", "--set=TimeZone=UTC", *attached, *flags, sql]
    return sorted(subprocess.check_output(command, text=True).splitlines())


def rows_of(frame):
    """Has Scant print Spark's rows, as it prints its own."""
    with tempfile.NamedTemporaryFile(suffix=".parquet") as file:
        pq.write_table(frame.toArrow(), file.name)
        return alone(f"FROM '{file.name}'")


def eventually(condition):
    deadline = time.monotonic() + 90
    while time.monotonic() < deadline:
        if result := condition():
            return result
        time.sleep(0.2)
    raise AssertionError(f"never: {condition}")
