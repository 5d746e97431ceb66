"""spark_test.go puts scant on the path, and names a database and a Paimon table."""

import os
import socket
import sys
from urllib.parse import urlsplit

import pytest
from pyspark.find_spark_home import _find_spark_home
from pyspark.sql import SparkSession

# Executors have this from the worker that starts them.
os.environ["SHOP_PASSWORD"] = urlsplit(os.environ["SOURCE_URL"]).password


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    """Two executor processes, and a Connect server. Nothing registers the source."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    scratch = str(tmp_path_factory.mktemp("spark"))
    os.environ.update(
        SPARK_LOCAL_IP="127.0.0.1",
        SPARK_HOME=_find_spark_home(),
        SPARK_SCALA_VERSION="2.13",
        SPARK_WORKER_DIR=scratch,
        SPARK_LOCAL_DIRS=scratch,
        PYSPARK_PYTHON=sys.executable,
    )
    quick_start = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    settings = {
        "spark.master": "local-cluster[2,1,1024]",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.extraJavaOptions": quick_start,
        "spark.executor.extraJavaOptions": quick_start,
        "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": str(port),
        "spark.master.rest.enabled": "false",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "OFF",
        "spark.task.maxFailures": "2",
        "spark.scheduler.minRegisteredResourcesRatio": "1",
        "spark.sql.warehouse.dir": scratch,
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.session.timeZone": "Asia/Tokyo",
    }
    session = SparkSession.builder.config(map=settings).getOrCreate()
    yield session
    session.stop()
