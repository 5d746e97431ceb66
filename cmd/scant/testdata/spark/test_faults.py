"""Jobs on which executors die, tables change and users cancel."""

import json
import os
import shutil
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa
import pytest
from pyspark import TaskContext, cloudpickle
from reads import BIG, TABLES, alone, eventually, load, rows_of

cloudpickle.register_pickle_by_value(sys.modules[__name__])

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these read /proc")


def command_of(pid):
    try:
        return Path(f"/proc/{pid}/cmdline").read_text()
    except OSError:
        return ""


def ancestors(pid):
    while pid > 1:
        try:
            pid = int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1])
        except OSError:
            return
        yield pid


def binaries_under(parent):
    pids = [int(name) for name in os.listdir("/proc") if name.isdigit()]
    return [p for p in pids if command_of(p).endswith("scant\0spark\0") and parent in ancestors(p)]


def own_executor():
    return next(p for p in ancestors(os.getpid()) if "ExecutorBackend" in command_of(p))


def test_tasks_spread_over_both_executors(spark):
    def executor(batches):
        rows = sum(batch.num_rows for batch in batches)
        yield pa.record_batch({"pid": [own_executor()], "n": [rows]})

    for table in BIG, "pg.orders":
        tasks = load(spark, table=table, task_size="256KB").mapInArrow(executor, "pid long, n long")
        assert len({task.pid for task in tasks.collect() if task.n}) == 2


def test_a_commit_during_the_job_changes_nothing(spark, tmp_path):
    table = shutil.copytree(TABLES / "default.db/many_level0", tmp_path / "t")
    snapshot = table / "snapshot/snapshot-12"
    waiting = snapshot.rename(tmp_path / "waiting")
    (table / "snapshot/LATEST").write_text("11")
    attach = f"live=paimon:{table}"
    before = alone("FROM live.t", "--attach", attach)
    split = load(spark, attach=attach, table="live.t")
    whole = load(spark, attach=attach, query="FROM live.t ORDER BY id")

    def commit_and_fail_once(batches):
        if TaskContext.get().attemptNumber() == 0:
            next(batches)
            waiting.rename(snapshot)
            raise RuntimeError("the retry must not see the commit")
        yield from batches

    assert rows_of(split.mapInArrow(commit_and_fail_once, split.schema)) == before
    assert rows_of(whole) == before
    after = rows_of(load(spark, attach=attach, table="live.t"))
    assert after == alone("FROM live.t", "--attach", attach) != before


def test_cancelling_ends_the_binary_and_its_statement(spark):
    with ThreadPoolExecutor() as pool:
        job = pool.submit(load(spark, table="pg.stuck").collect)
        try:
            eventually(lambda: alone("FROM pg.sleepers"))
            assert binaries_under(os.getpid())
        finally:
            eventually(lambda: spark.sparkContext.cancelAllJobs() or job.done())
        assert "cancelled" in str(job.exception())
    eventually(lambda: not binaries_under(os.getpid()) and not alone("FROM pg.sleepers"))


def test_a_killed_executor_loses_and_doubles_nothing(spark, tmp_path):
    """The sample has no seed of its own, so the retry depends on the pin."""
    killed = tmp_path / "killed"

    def kill_in_mid_scan(batches):
        context = TaskContext.get()
        for batch in batches:
            yield batch
            if context.partitionId() == 0 and not killed.exists():
                executor = own_executor()
                killed.write_text(json.dumps(binaries_under(executor)))
                os.kill(executor, signal.SIGKILL)

    def totals(frame):
        return frame.selectExpr("count(*)", "sum(id)", "sum(amount)", "sum(crc32(url))").first()

    frame = load(spark, query=f"FROM table_sample('{BIG}', fraction := 0.9)")
    assert totals(frame.mapInArrow(kill_in_mid_scan, frame.schema)) == totals(frame)
    (reader,) = json.loads(killed.read_text())
    eventually(lambda: not command_of(reader))

    killed.unlink()
    frame = load(spark, table=BIG)
    count, ids, *_ = totals(frame.mapInArrow(kill_in_mid_scan, frame.schema))
    (row,) = alone(f"SELECT count(*) AS n, sum(id)::BIGINT AS ids FROM {BIG}")
    assert json.loads(row) == {"n": count, "ids": ids}
    assert len(json.loads(killed.read_text())) == 1
