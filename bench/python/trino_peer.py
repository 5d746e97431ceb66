"""Trino on loopback, over PostgreSQL and local files, for sql_peer.py."""

import atexit
import os
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
import trino

# Those of Trino's deployment guide.
JVM_OPTIONS = """-server -Xmx8G -XX:InitialRAMPercentage=20 -XX:G1HeapRegionSize=32M
    -XX:+ExplicitGCInvokesConcurrent -XX:+ExitOnOutOfMemoryError -XX:-OmitStackTraceInFastThrow
    -XX:ReservedCodeCacheSize=512M -XX:PerMethodRecompilationCutoff=10000
    -XX:PerBytecodeRecompilationCutoff=10000 -Djdk.attach.allowAttachSelf=true
    -Djdk.nio.maxCachedBufferSize=2000000 -XX:+UnlockDiagnosticVMOptions
    -XX:+UseAESCTRIntrinsics -XX:-G1UsePreventiveGC"""
START_SECONDS = 600
TYPES = {
    "int32": "integer",
    "int64": "bigint",
    "string": "varchar",
    "date32[day]": "date",
    "decimal128(15, 2)": "decimal(15, 2)",
}


def write_properties(path: Path, properties: Mapping[str, object]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{name}={value}\n" for name, value in properties.items()))


def catalogs(url: str, folder: Path) -> dict[str, dict[str, object]]:
    address = urlsplit(url)
    return {
        "pg": {
            "connector.name": "postgresql",
            "connection-url": f"jdbc:postgresql://{address.hostname}:{address.port}{address.path}?sslmode=disable",
            "connection-user": address.username,
            "connection-password": address.password,
            "metadata.cache-ttl": "1h",
            "metadata.cache-missing": "true",
            "domain-compaction-threshold": 10_000,
            "postgresql.experimental.enable-string-pushdown-with-collate": "true",
        },
        "files": {
            "connector.name": "hive",
            "hive.metastore": "file",
            "hive.metastore.catalog.dir": (folder / "metastore").as_uri(),
            "hive.metastore-cache-ttl": "1h",
            "hive.non-managed-table-writes-enabled": "true",
        },
        "memory": {"connector.name": "memory"},
        "blackhole": {"connector.name": "blackhole"},
    }


def start_server(prefix: Path, folder: Path, sources: Mapping[str, Mapping[str, object]]) -> int:
    """Loads only the plugins that are used, and returns the port."""
    home = prefix / "opt/trino-server"
    with socket.create_server(("127.0.0.1", 0)) as free:
        port: int = free.getsockname()[1]
    (folder / "plugin").mkdir()
    for name, properties in sources.items():
        plugin = str(properties["connector.name"])
        (folder / "plugin" / plugin).symlink_to(home / "plugin" / plugin)
        write_properties(folder / f"etc/catalog/{name}.properties", properties)
    write_properties(
        folder / "etc/config.properties",
        {
            "node.environment": "bench",
            "node.bind-ip": "127.0.0.1",
            "node.internal-address": "127.0.0.1",
            "http-server.http.port": port,
            "http-server.log.enabled": "false",
            "discovery.uri": f"http://127.0.0.1:{port}",
            "web-ui.enabled": "false",
            "query.max-memory-per-node": "5GB",
            "enable-large-dynamic-filters": "true",
            "log.levels-file": "etc/log.properties",
        },
    )
    write_properties(folder / "etc/log.properties", {"io.trino": "WARN"})
    java = [str(prefix / "bin/java"), *JVM_OPTIONS.split(), "-cp", f"{home}/lib/*"]
    log = folder / "server.log"
    with log.open("w") as output:
        server = subprocess.Popen(
            [*java, "-Dconfig=etc/config.properties", "io.trino.server.TrinoServer"],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    atexit.register(server.wait)
    atexit.register(server.kill)
    deadline = time.monotonic() + START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        try:
            # The coordinator answers some queries before it knows itself as a worker.
            trino.dbapi.connect("127.0.0.1", port, "bench").cursor().execute(
                "SELECT * FROM TABLE(pg.system.query(query => 'SELECT 1 AS one'))"
            ).fetchall()
            return port
        except (trino.exceptions.Error, trino.exceptions.HttpError):
            time.sleep(1)
    raise RuntimeError(f"Trino did not start:\n{log.read_text()[-4000:]}")


class Trino:
    """One node, with its PostgreSQL connector's pushdowns and cache on, and Hive's for files."""

    def __init__(
        self, url: str, keys: Mapping[str, str], files: Mapping[str, str], peers: str, cap: float
    ) -> None:
        prefix = Path(peers, "trino-server")
        if not (prefix / "packages").exists():
            raise LookupError("its server is not installed")
        os.environ["no_proxy"] = "127.0.0.1"
        self.folder = Path(tempfile.mkdtemp(prefix="scant-trino-"))
        sources = catalogs(url, self.folder)
        if not files:
            del sources["files"], sources["memory"]
        port = start_server(prefix, self.folder, sources)
        catalog, schema = ("memory", "default") if files else ("pg", "public")
        self.cursor = trino.dbapi.connect(
            "127.0.0.1", port, "bench", catalog=catalog, schema=schema
        ).cursor()
        if files:
            self.query("CREATE SCHEMA files.local")
            for name, path in files.items():
                self.add_file(name, Path(path))
            for name in keys:
                self.query(f"CREATE VIEW {name} AS SELECT * FROM pg.public.{name}")
        self.query(f"SET SESSION query_max_run_time = '{cap}s'")

    def add_file(self, name: str, path: Path) -> None:
        location = self.folder / "tables" / name
        location.mkdir(parents=True)
        shutil.copy(path, location)
        if path.suffix == ".csv":
            schema: Any = pa.csv.read_csv(path).schema
            form = "'TEXTFILE', textfile_field_separator = ',', skip_header_line_count = 1"
        else:
            schema, form = pa.parquet.read_schema(path), "'PARQUET'"
        columns = ", ".join(f"{field.name} {TYPES[str(field.type)]}" for field in schema)
        table = f"files.local.{name}"
        self.query(
            f"CREATE TABLE {table} ({columns})"
            f" WITH (external_location = '{location.as_uri()}', format = {form})"
        )
        self.query(f"ANALYZE {table}")
        self.query(f"CREATE VIEW {name} AS SELECT * FROM {table}")

    def query(self, sql: str) -> Sequence[Sequence[object]]:
        try:
            return list(self.cursor.execute(sql).fetchall())
        except trino.exceptions.TrinoQueryError as error:
            if error.error_name == "EXCEEDED_TIME_LIMIT":
                raise TimeoutError from error
            raise

    def receive(self, table: str) -> None:
        self.query(f"CREATE TABLE blackhole.default.t{time.time_ns()} AS SELECT * FROM {table}")
