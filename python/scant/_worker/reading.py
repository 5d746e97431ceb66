"""Runs one call of read(), and sends what it yields."""

import contextlib
import itertools
import sys
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import pyarrow as pa

from scant._worker import batches, pickling, storage
from scant._worker.errors import SourceError, show
from scant._worker.flow import Flow, Stopped
from scant._worker.flusher import Flusher
from scant._worker.rows import RowBuffer
from scant._worker.task_context import task_context

# Python's objects for more rows would not stay in a cache.
_MAX_GATHERED_ROWS = 8192


class Task(NamedTuple):
    partition_id: int
    limit: int | None
    schema: bytes
    reader: bytes
    partition: bytes


def read(task: Task, flow: Flow) -> None:
    schema = pa.ipc.read_schema(pa.py_buffer(task.schema))
    with contextlib.suppress(Stopped), contextlib.ExitStack() as cleanup:
        cleanup.enter_context(task_context(task.partition_id))
        with flow.user_code():
            reader, declared = pickling.loads(task.reader)
            result = reader.read(pickling.loads(task.partition))
            if not isinstance(result, Iterable):
                raise SourceError(
                    f"{type(reader).__name__}.read() returned {show(result)}: yield the rows"
                )
            items = iter(result)
            if hasattr(items, "close"):
                cleanup.callback(items.close)
            first = list(itertools.islice(items, 1))
        items, limit = itertools.chain(first, items), task.limit or sys.maxsize
        names = set(schema.names)
        fields = [field for field in declared.fields if field.name in names]
        if first and isinstance(first[0], pa.RecordBatch):
            _send_batches(storage.stored_batches(items, fields), schema, limit, flow)
        elif first:
            _send_rows(storage.stored_rows(items, fields), schema, limit, flow)


def _send_batches(items: Iterator[Any], schema: pa.Schema, limit: int, flow: Flow) -> None:
    end = object()
    for number in itertools.count(1):
        with flow.user_code():
            item = next(items, end)
        if item is end:
            return
        batch = batches.conform(item, schema, number)
        if batch.num_rows >= limit:
            flow.send(batch.slice(0, limit))
            return
        if batch.num_rows:
            flow.send(batch)
            limit -= batch.num_rows
            flow.await_demand()


def _send_rows(items: Iterator[Any], schema: pa.Schema, limit: int, flow: Flow) -> None:
    """Batches double from one row, so a short read never takes twice the rows that it needs."""
    rows = RowBuffer(schema)
    with Flusher(rows, flow) as flusher:
        while True:
            goal = min(rows.taken + min(rows.taken + 1, _MAX_GATHERED_ROWS), limit)
            wanted = itertools.islice(items, goal - rows.taken)
            with flow.user_code():
                rows.gather(wanted)
            flusher.flush(may_hold=True)
            if rows.taken < goal or rows.taken == limit:
                flusher.flush()
                return
            flow.await_demand()
