"""Gives read() and write() a TaskContext."""

import contextlib
from collections.abc import Iterator

from scant import TaskContext


@contextlib.contextmanager
def task_context(partition_id: int) -> Iterator[None]:
    context = TaskContext()
    context._partitionId = context._taskAttemptId = partition_id
    context._attemptNumber = context._stageId = 0
    context._localProperties = {}
    TaskContext._taskContext = context
    try:
        yield
    finally:
        TaskContext._taskContext = None
