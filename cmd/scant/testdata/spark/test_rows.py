"""Spark gets the rows that Scant gives on one machine."""

import os
import subprocess

import pytest
from pyspark.sql import functions as F
from reads import SOURCES, alone, load, options, rows_of

import pyspark_scant

DUCKDB_TYPES = """SELECT * FROM (VALUES (
    (-128)::TINYINT, 255::UTINYINT, 65535::USMALLINT, 4294967295::UINTEGER,
    18446744073709551615::UBIGINT, -99999999999999999999999999999999999999::HUGEINT,
    1.5::DECIMAL(4, 1), '-inf'::FLOAT, -0.0::DOUBLE, 'a' || chr(0) || '😀', '\\x00\\xFF'::BLOB,
    TIMESTAMP_S '1969-01-01 00:00:01', TIMESTAMP_MS '9999-01-01 00:00:00.123',
    TIMESTAMP_NS '2024-01-01 00:00:00.123456', TIME '00:00:00', TIME '10:20:30.0405',
    'b'::ENUM('a', 'b'), UUID '00000000-0000-0000-0000-0000000000ff', [[1::UTINYINT], NULL, []],
    [1, 2]::INT[2], MAP {'k': [TIME '01:00:00']}, {'a': 'b'::ENUM('b'), 'c': {'d': 1::UBIGINT}}
), (NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
    NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL))"""
# Spark has no nanoseconds.
PAIMON_TYPES = """SELECT * REPLACE (ts9::TIMESTAMP AS ts9, lookup::VARCHAR AS lookup)
    FROM p.all_types"""


@pytest.mark.parametrize(
    "query",
    [DUCKDB_TYPES, "FROM pg.every_type", PAIMON_TYPES, "FROM p.partitions_iso"],
    ids=["duckdb", "postgres", "paimon", "partition keys"],
)
def test_every_type(spark, query):
    assert rows_of(load(spark, query=query)) == alone(query)


def test_types_that_spark_lacks(spark):
    frame = load(spark, query="SELECT INTERVAL '1 month -2 days 3 microseconds' AS i, NULL AS n")
    assert [tuple(row) for row in frame.collect()] == [((1, -2, 3), None)]
    with pytest.raises(Exception, match=r"column 'u' is of type UNION.*Spark lacks"):
        load(spark, query="SELECT union_value(a := 1) AS u")
    with pytest.raises(Exception, match="column 't' has a value that Spark's type cannot hold"):
        load(spark, query="SELECT TIMESTAMP_NS '2024-01-01 00:00:00.000000001' AS t").collect()


def test_a_table_by_its_options(spark):
    frame = (
        spark.read.format("scant")
        .option("attach", f"p={SOURCES['p']}")
        .option("table", "p.default.many_level0")
        .option("columns", "STATUS, id")
        .load()
    )
    assert rows_of(frame) == alone("SELECT status, id FROM p.many_level0")


def test_postgres_ranges(spark):
    frame = load(spark, table="pg.orders", task_size="256KB")
    assert frame.rdd.getNumPartitions() > 2
    assert rows_of(frame) == alone("FROM pg.orders")


def test_no_tasks(spark):
    assert load(spark, query="FROM p.partitions_legacy WHERE d > '2100-01-01'").collect() == []


def test_a_sampled_join_is_one_task_that_says_so(spark):
    query = """SELECT name, count(*) AS n FROM pg.orders o TABLESAMPLE BERNOULLI (10 PERCENT)
        JOIN pg.customers c ON c.id = o.customer_id GROUP BY name;"""
    frame = load(spark, query=query)
    rows = rows_of(frame)
    assert 1700 < frame.agg(F.sum("n")).first()[0] < 2300
    assert rows_of(frame.filter("n > 0")) == rows
    plan = pyspark_scant.explain(options(query=query))
    assert "PushedJoin" in plan and "Tasks: 1, since PostgreSQL runs its join" in plan


def test_a_filtered_plan_is_not_reused_by_default(spark):
    spark.conf.set("spark.sql.python.filterPushdown.enabled", "true")
    frame = load(spark, table="pg.customers")
    assert frame.filter("id = 1").count() == 1
    assert frame.count() == 3
    spark.conf.unset("spark.sql.python.filterPushdown.enabled")


def test_pushed_filters(spark):
    spark.conf.set("spark.sql.python.filterPushdown.enabled", "true")
    for table, condition in [
        ("pg.orders", "id = 4301"),
        (
            "pg.orders",
            "item LIKE 'item 77%' AND amount > 96.25 AND id % 2 = 0 AND id <> 770",
        ),
        ("pg.every_type", "mood < 'g' AND d > 1 AND ts < '1970-01-01' AND tz > '2024-01-01'"),
    ]:
        frame = load(spark, table=table, push_filters="true").filter(condition)
        assert rows_of(frame) == rows_of(load(spark, table=table).filter(condition)) != []
    spark.conf.unset("spark.sql.python.filterPushdown.enabled")


def test_registering_by_hand(spark):
    session = spark.newSession()
    session.dataSource.register(pyspark_scant.DefaultSource)
    session.sql(f"""CREATE TEMPORARY VIEW t USING scant
        OPTIONS (attach 'pg={SOURCES["pg"].replace("$", "$' '")}', table 'pg.customers')""")
    assert session.sql("SELECT max(name) FROM t").first()[0] == "customer 2"


def test_spark_connect(spark, tmp_path):
    """The client has no JVM, and nothing of Scant's."""
    port = spark.sparkContext.getConf().get("spark.connect.grpc.binding.port")
    script = tmp_path / "client.py"
    script.write_text(f"""
from pyspark.sql import SparkSession
spark = SparkSession.builder.remote("sc://127.0.0.1:{port}").getOrCreate()
frame = spark.read.format("scant").options(**{options(query="FROM pg.orders WHERE id = 4302")})
print(frame.load().first().item)""")
    client = [os.environ["CONNECT_PYTHON"], "-I", "-B", script]
    assert subprocess.check_output(client, env={}) == b"item 4302\n"
