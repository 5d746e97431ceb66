"""Runs SQL over PostgreSQL and local files in one of Scant's peers.

    sql_peer.py scanner|adbc|spark-partitioned|spark-pushing|spark-lookup|trino LAYOUT PEERS CAP

LAYOUT is JSON: "keys" gives an integer column for each table in the database that
SCANT_TEST_POSTGRES names, and "files" the path of each other table. PEERS is the folder
that scripts/peers-env.sh makes.

The first line of the output is empty, or says why the engine cannot run. Then each
line of the input is a query, or "receive TABLE" to read a table and drop its rows.
Each is answered by a JSON list of rows, whose values are joined by "|", or by null if Spark
or Trino cut it short after CAP seconds.
"""

import json
import os
import re
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Protocol
from urllib.parse import urlsplit

JDBC_CATALOG = "org.apache.spark.sql.execution.datasources.v2.jdbc.JDBCTableCatalog"
MAX_SORTED_ROWS = 100_000

Rows = Sequence[Sequence[object]]
Names = dict[str, str]


class Engine(Protocol):
    def query(self, sql: str) -> Rows: ...
    def receive(self, table: str) -> None: ...


def open_duckdb(files: Names) -> Any:
    import duckdb

    duck = duckdb.connect(
        config={"autoinstall_known_extensions": False, "preserve_insertion_order": False}
    )
    duck.execute("SET enable_progress_bar = false")
    for name, path in files.items():
        (duck.read_csv if path.endswith(".csv") else duck.read_parquet)(path).create_view(name)
    return duck


class Scanner:
    """DuckDB's postgres extension, if `INSTALL postgres` has been run in this environment."""

    def __init__(self, url: str, keys: Names, files: Names) -> None:
        self.duck = open_duckdb(files)
        if not self.duck.sql(
            "FROM duckdb_extensions() WHERE extension_name = 'postgres_scanner' AND installed"
        ).fetchall():
            raise LookupError("its extension is not installed")
        self.duck.execute(f"LOAD postgres; ATTACH '{url}' AS pg (TYPE postgres, READ_ONLY)")
        for name in keys:
            self.duck.execute(f"CREATE VIEW {name} AS FROM pg.{name}")

    def query(self, sql: str) -> Rows:
        return list(self.duck.execute(sql).fetchall())

    def receive(self, table: str) -> None:
        for _ in self.duck.execute(f"FROM {table}").to_arrow_reader():
            pass


class ADBC:
    """Reads the columns that a query names, all its tables at once, for DuckDB to compute on."""

    def __init__(self, url: str, keys: Names, files: Names) -> None:
        from adbc_driver_postgresql import dbapi

        self.duck = open_duckdb(files)
        self.cursors = {name: dbapi.connect(url, autocommit=True).cursor() for name in keys}
        # The driver gives a numeric as text, so each column comes with the cast that restores it.
        self.columns: dict[str, Names] = {}
        for name, cursor in self.cursors.items():
            cursor.execute(
                "SELECT attname::text, format_type(atttypid, atttypmod) FROM pg_attribute"
                f" WHERE attrelid = '{name}'::regclass AND attnum > 0"
            )
            self.columns[name] = {
                column: f"CAST({column} AS {typ}) AS {column}" for column, typ in cursor.fetchall()
            }

    def read(self, table: str, columns: Sequence[str]) -> Any:
        self.cursors[table].execute(f"SELECT {', '.join(columns)} FROM {table}")
        return self.cursors[table].fetch_record_batch()

    def query(self, sql: str) -> Rows:
        words = set(re.findall(r"\w+", sql))
        needed = {
            table: [c for c in columns if c in words]
            for table, columns in self.columns.items()
            if table in words
        }
        with ThreadPoolExecutor() as pool:
            tables = pool.map(lambda table: self.read(table, needed[table]).read_all(), needed)
            for name, rows in zip(needed, tables, strict=True):
                self.duck.register(f"{name}_rows", rows)
                casts = ", ".join(self.columns[name][column] for column in needed[name])
                self.duck.execute(
                    f"CREATE OR REPLACE TEMP VIEW {name} AS SELECT {casts} FROM {name}_rows"
                )
        answer = list(self.duck.execute(sql).fetchall())
        for name in needed:
            self.duck.unregister(f"{name}_rows")
        return answer

    def receive(self, table: str) -> None:
        for _ in self.read(table, list(self.columns[table])):
            pass


class Spark:
    """Spark's JDBC catalog with every pushdown on. It pushes joins only of tables read whole."""

    def __init__(
        self, url: str, keys: Names, files: Names, peers: str, cap: float, partitioned: bool
    ) -> None:
        from peer import start_spark

        self.cap, jar = cap, f"{peers}/jdbc/postgresql.jar"
        if not os.path.exists(jar):
            raise LookupError("the JDBC driver is not installed")
        address, cores = urlsplit(url), os.cpu_count() or 1
        catalog = {
            "url": f"jdbc:postgresql://{address.hostname}:{address.port}{address.path}?sslmode=disable&prepareThreshold=-1",
            "user": address.username,
            "password": address.password,
            "driver": "org.postgresql.Driver",
            # Rows come in one piece, which saves round trips and allows a parallel plan.
            "fetchsize": "0",
            **{
                f"pushDown{what}": "true"
                for what in ("Predicate", "Aggregate", "Limit", "Offset", "TableSample", "Join")
            },
        }
        self.spark = start_spark(
            {
                "spark.driver.memory": "4g",
                "spark.driver.extraClassPath": jar,
                "spark.sql.adaptive.enabled": "true",
                "spark.sql.shuffle.partitions": str(2 * cores),
                "spark.sql.adaptive.autoBroadcastJoinThreshold": "64m",
                "spark.sql.optimizer.datasourceV2JoinPushdown": "true",
                "spark.sql.catalog.pg": JDBC_CATALOG,
                **{
                    f"spark.sql.catalog.pg.{option}": str(value)
                    for option, value in catalog.items()
                },
            }
        )
        for name, key in keys.items():
            table = self.spark.table(f"pg.public.{name}")
            low, high = table.selectExpr(f"min({key})", f"max({key})").first()
            if partitioned and high - low > 10_000:
                bounds = {
                    "partitionColumn": key,
                    "lowerBound": low,
                    "upperBound": high,
                    "numPartitions": 4 * cores,
                }
                table = self.spark.read.options(**bounds).table(f"pg.public.{name}")
            table.createOrReplaceTempView(name)
        for name, path in files.items():
            read = self.spark.read
            file = (
                read.csv(path, header=True, inferSchema=True)
                if path.endswith(".csv")
                else read.parquet(path)
            )
            file.createOrReplaceTempView(name)

    def query(self, sql: str) -> Rows:
        late = threading.Event()

        def cut_short() -> None:
            late.set()
            self.spark.sparkContext.cancelAllJobs()

        timer = threading.Timer(self.cap, cut_short)
        timer.start()
        try:
            frame = self.spark.sql(sql)
            # To sort without a limit, Spark runs the input twice: first to sample it.
            return list((frame.limit(MAX_SORTED_ROWS) if "ORDER BY" in sql else frame).collect())
        except Exception as error:
            if late.is_set():
                raise TimeoutError from error
            raise
        finally:
            timer.cancel()

    def receive(self, table: str) -> None:
        self.spark.table(table).write.format("noop").mode("overwrite").save()


class SparkLookUp(Spark):
    """Spark for answers of a row or two, which are collected in the JVM.

    PySpark's collect() opens a socket for each answer, which a server would not.
    """

    def query(self, sql: str) -> Rows:
        return [[row.mkString("|")] for row in self.spark._jsparkSession.sql(sql).collect()]


def open_trino(url: str, keys: Names, files: Names, peers: str, cap: float) -> Engine:
    from trino_peer import Trino

    return Trino(url, keys, files, peers, cap)


def answer(engine: Engine, request: str) -> list[str] | None:
    try:
        if request.startswith("receive "):
            engine.receive(request.split()[1])
            return []
        rows = engine.query(request)
    except TimeoutError:
        return None
    return ["|".join("(null)" if value is None else str(value) for value in row) for row in rows]


def main(name: str, layout: str, peers: str, cap: str) -> None:
    # Whatever else an engine prints must not pass for an answer.
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    os.environ["AWS_EC2_METADATA_DISABLED"] = "true"

    tables = json.loads(layout)
    data = os.environ["SCANT_TEST_POSTGRES"], tables["keys"], tables["files"] or {}
    engines: dict[str, Callable[[], Engine]] = {
        "scanner": lambda: Scanner(*data),
        "adbc": lambda: ADBC(*data),
        "spark-partitioned": lambda: Spark(*data, peers, float(cap), partitioned=True),
        "spark-pushing": lambda: Spark(*data, peers, float(cap), partitioned=False),
        "spark-lookup": lambda: SparkLookUp(*data, peers, float(cap), partitioned=False),
        "trino": lambda: open_trino(*data, peers, float(cap)),
    }
    try:
        engine = engines[name]()
    except (ImportError, LookupError) as missing:
        print(missing, file=answers)
        return
    print(file=answers)
    for line in sys.stdin:
        print(json.dumps(answer(engine, line)), file=answers)


if __name__ == "__main__":
    main(*sys.argv[1:])
