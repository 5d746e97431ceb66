"""The source as Spark's workers call it, for what a cluster cannot show or is slow to."""

import base64
import datetime
import decimal
import os
import pickle
import re
import shutil
import subprocess
import sys

import pyarrow as pa
import pytest
from pyspark.sql import datasource as ds
from pyspark.sql.types import StructType
from reads import BIG, PASSWORD, options

import pyspark_scant


def reader_of(**more):
    source = pyspark_scant.DefaultSource(ds.CaseInsensitiveDict(options(**more)))
    return source, source.reader(source.schema())


def read(reader):
    sent = pickle.loads(pickle.dumps(reader))
    return [row for p in reader.partitions() for b in sent.read(p) for row in b.to_pylist()]


def test_importing_never_fails():
    """Without site-packages there is neither pyspark nor pyarrow."""
    script = "import pyspark_scant as s; print(hasattr(s, 'DefaultSource')); s.explain"
    run = subprocess.run([sys.executable, "-S", "-c", script], capture_output=True, text=True)
    assert run.stdout == "False\n"
    assert "needs pyspark 4.0 or later and pyarrow" in run.stderr


def test_offers_are_overridden_only_on_request():
    reader = reader_of(table="pg.customers")[1]
    assert type(reader).pushFilters is ds.DataSourceReader.pushFilters
    assert getattr(type(reader), "pushLimit", 0) is getattr(ds.DataSourceReader, "pushLimit", 0)


def test_a_limit_reaches_the_reader(capsys):
    """Spark makes this offer from 4.4 on."""
    reader = reader_of(table=BIG, push_filters="true", push_limit="true")[1]
    assert list(reader.pushFilters([ds.IsNotNull(("id",))])) == []
    assert reader.pushLimit(5)
    assert len(read(reader)) == 5
    assert "scant: this read runs as one task: Limit 5" in capsys.readouterr().err
    assert "ReaderLimit: applied" in reader.query.plan("explain")["Plan"]


@pytest.mark.parametrize(
    ("kept", "refused", "value", "offer"),
    [
        ("'it''s \\'", "'b'", "it's \\", ds.EqualTo),
        ("'10%'", "'10x'", "0%", ds.StringEndsWith),
        ("0.1::FLOAT", "0.2::FLOAT", 0.10000000149011612, ds.EqualTo),
        ("'nan'::DOUBLE", "1", float("inf"), ds.GreaterThan),
        ("1.50", "1.51", decimal.Decimal("1.50"), ds.LessThanOrEqual),
        ("200::UTINYINT", "NULL", -1, ds.GreaterThan),
        ("'\\x27'::BLOB", "''::BLOB", b"'", ds.EqualNullSafe),
        ("DATE '0001-01-01'", "NULL", [datetime.date.min, None], ds.In),
    ],
)
def test_filters_that_are_taken(kept, refused, value, offer):
    query = f"""FROM (VALUES ({kept}, 1), ({refused}, 2)) t("odd "" name", id)"""
    reader = reader_of(query=query, push_filters="true")[1]
    assert list(reader.pushFilters([offer(('odd " name',), value)])) == []
    assert [row["id"] for row in read(reader)] == [1]


@pytest.mark.parametrize("column", ["'b'::ENUM('b', 'a')", "'A' COLLATE nocase", "TIME '01:00'"])
def test_filters_that_would_mean_something_else(column):
    reader = reader_of(query=f"SELECT {column} AS c", push_filters="true")[1]
    offers = [ds.LessThan(("c",), "a"), ds.IsNull(("c", "nested"))]
    assert list(reader.pushFilters(offers)) == offers


def unwrapped(data):
    found = re.findall(rb"(?:[A-Za-z0-9+/]{4}){3,}", data)
    return data + b"".join(
        unwrapped(base64.b64decode(text[skip:][: (len(text) - skip) // 4 * 4]))
        for text in found
        for skip in range(4)
    )


@pytest.mark.parametrize("query", ["FROM pg.orders", "SELECT median(id) FROM pg.orders"])
def test_nothing_that_spark_sends_holds_the_password(query):
    source, reader = reader_of(query=query, task_size="256KB")
    sent = unwrapped(pickle.dumps((source, reader, reader.partitions())))
    assert b'"Version":1' in sent
    assert PASSWORD.encode() not in sent


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"attach": f"x={os.environ['SOURCE_URL']}"}, r"write \$\{NAME\} in its place"),
        ({"attach": "x=sqlite:${NOT_SET}"}, "NOT_SET is not set.*spark.executorEnv"),
        ({"attach": "nameless"}, "takes NAME=URL"),
        ({"set.s3_secret_access_key": PASSWORD}, "in its place"),
        ({"table": "pg.missing"}, 'source "pg"'),
        ({"table": "pg..orders"}, "takes names"),
        ({"query": "SELECT 1"}, "either the option table"),
        ({"columns": "nope"}, "there is no column 'nope'; the columns are id, name"),
        ({"colums": "id"}, "there is no option colums"),
        ({"task_memory": "lots"}, "takes a size"),
    ],
)
def test_bad_options(given, message):
    with pytest.raises(Exception, match=message) as raised:
        reader_of(**{"table": "pg.customers"} | given)
    assert PASSWORD not in str(raised.value)


@pytest.mark.parametrize("query", ["SELECT 1; SELECT 2", "CREATE TABLE t (i INT)"])
def test_only_one_query(query):
    with pytest.raises(Exception, match="takes one SELECT"):
        reader_of(query=query)


def test_a_secret_in_a_query():
    for held in "api_key := 'x'", """h := '{"Authorization": "x"}'""", "u := 'http://h/?token=x'":
        with pytest.raises(Exception, match="seems to hold a password or key"):
            reader_of(query=f"SELECT struct_pack({held})")
    reader_of(query="SELECT struct_pack(author := 'x', key := '%?keyword=shoes%') AS s")


def test_a_given_schema_picks_columns_of_one_pin():
    source = pyspark_scant.DefaultSource(options(query="FROM pg.orders USING SAMPLE 5 ROWS"))
    copies = [pickle.loads(pickle.dumps(source)) for _ in range(2)]
    first, second = (read(copy.reader(StructType().add("id", "long"))) for copy in copies)
    assert first == second and list(first[4]) == ["id"]
    with pytest.raises(ValueError, match="is bigint, and the given schema says string"):
        source.reader(StructType().add("id", "string"))


def test_a_task_has_its_caps():
    query = "SELECT current_setting('threads') threads, current_setting('memory_limit') memory"
    assert read(reader_of(query=query)[1]) == [{"threads": 1, "memory": "512.0 MiB"}]
    reader = reader_of(query=query, task_threads="3", task_memory="256MB")[1]
    assert read(reader) == [{"threads": 3, "memory": "128.0 MiB"}]


def test_a_late_error_fails_the_task():
    query = "SELECT if(i < 3000000, i, error('late')) AS i FROM range(4000000) t(i)"
    reader = reader_of(query=query)[1]
    batches = reader.read(reader.partitions()[0])
    next(batches)
    with pytest.raises(Exception, match="late"):
        list(batches)


@pytest.mark.parametrize(
    ("ending", "message"),
    [
        ("; exit 3", "status 3"),
        ("; kill -9 $$", "lower task_memory"),
        (" | head -c 999; exit 4", ""),
    ],
)
def test_a_child_that_fails_fails_the_task(ending, message, tmp_path, monkeypatch):
    reader = reader_of(table="p.many_level0")[1]
    (task,) = reader.partitions()
    wrapper = tmp_path / "wrapper"
    wrapper.write_text(f"#!/bin/sh\n{shutil.which('scant')} spark{ending}\n")
    wrapper.chmod(0o755)
    monkeypatch.setenv("SCANT_BIN", str(wrapper))
    with pytest.raises(RuntimeError, match=f"^scant: .*{message}"):
        pa.Table.from_batches(reader.read(task))


def test_a_missing_binary(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(RuntimeError, match="put scant on the PATH, or set SCANT_BIN"):
        reader_of(query="SELECT 1")


def test_a_reader_that_is_left_ends_its_child():
    reader = reader_of(table=BIG)[1]
    before = os.times().children_user
    batches = reader.read(reader.partitions()[0])
    next(batches)
    batches.close()
    assert os.times().children_user > before  # Only a child that has been waited for counts.
