"""Batch writers, which get the rows of COPY … TO and INSERT INTO."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

__all__ = ["DataSourceArrowWriter", "DataSourceWriter", "WriterCommitMessage"]


class WriterCommitMessage:
    """What write() tells commit() and abort(). Subclass it to carry something."""


class DataSourceWriter(ABC):
    """Stores the result of one query.

    Each method runs on its own copy of the writer, so open connections inside
    them, and pass results on in the message.
    """

    @abstractmethod
    def write(self, iterator: Iterator[Any]) -> WriterCommitMessage:
        """Stages the Rows. It is called once, even if there are none."""

    def commit(self, messages: list[Any]) -> None:
        """Publishes what was staged, once write() and the query have both succeeded."""
        return None

    def abort(self, messages: list[Any]) -> None:
        """Cleans up after any failure. The message is None unless write() returned one."""
        return None


class DataSourceArrowWriter(DataSourceWriter):
    """A writer that gets batches, which is faster."""

    @abstractmethod
    def write(self, iterator: Iterator[pa.RecordBatch]) -> WriterCommitMessage:
        """Stages the batches. It is called once, even if there are none."""
