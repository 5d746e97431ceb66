"""The calls of a write. Each unpickles its own writer, as under Spark."""

import queue
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from scant import (
    CaseInsensitiveDict,
    DataSource,
    DataSourceArrowWriter,
    DataSourceWriter,
    WriterCommitMessage,
)
from scant._worker import pickling, write_batches, write_rows
from scant._worker.catalog import defines, lacks
from scant._worker.channel import Channel, Message
from scant._worker.errors import SourceError, method_name, show
from scant._worker.flow import Flow
from scant._worker.task_context import task_context
from scant.types import StructType


def open_writer(
    source_class: type[DataSource], options: dict[str, str], overwrite: bool, query_schema: bytes
) -> Message:
    if not defines(source_class, "writer"):
        raise lacks(source_class, "writer")
    schema = write_batches.spark_schema(pa.ipc.open_stream(query_schema).schema)
    source = source_class(options=CaseInsensitiveDict(options))
    pickled_schema = pickling.dumps(schema, "the schema")  # writer() is free to change its own.
    writer = source.writer(schema, overwrite)
    if not isinstance(writer, DataSourceWriter):
        raise SourceError(
            f"{method_name(source, 'writer')} returned {show(writer)}: return a DataSourceWriter"
        )
    return Message({}, [pickling.dumps((writer, pickled_schema), type(writer).__name__)])


def write(pickled_writer: bytes, streams: Iterator[bytes], flow: Flow) -> Message:
    writer, pickled_schema = pickling.loads(pickled_writer)
    items = _Input(streams, pickling.loads(pickled_schema), writer)
    with task_context(0), flow.user_code():
        message = writer.write(iter(items))
    if items.failure:  # write() caught it, and has not seen every row.
        raise items.failure
    if not isinstance(message, WriterCommitMessage):
        raise SourceError(
            f"{method_name(writer, 'write')} returned {show(message)}: return a WriterCommitMessage"
        )
    return Message({}, [pickling.dumps(message, type(message).__name__)])


def finish(method: str, pickled_writer: bytes, pickled_message: bytes) -> Message:
    """Calls commit() or abort()."""
    writer, _ = pickling.loads(pickled_writer)
    getattr(writer, method)([pickling.loads(pickled_message) if pickled_message else None])
    return Message({}, [])


def request_streams(channel: Channel, inbox: "queue.SimpleQueue[Message]") -> Iterator[bytes]:
    """Asks the engine for the query's batches, one at a time."""
    while True:
        channel.send(Message({"hungry": True}, []))
        header, blobs = inbox.get()
        if header["call"] == "end":
            return
        yield blobs[0]


class _Input:
    """The Rows or batches for write()."""

    def __init__(self, streams: Iterator[bytes], schema: StructType, writer: object) -> None:
        self._streams = streams
        self._schema = schema
        self._wants_batches = isinstance(writer, DataSourceArrowWriter)
        self.failure: Exception | None = None

    def __iter__(self) -> Iterator[Any]:
        try:
            batches = write_batches.convert(self._streams, self._schema, self._wants_batches)
            yield from batches if self._wants_batches else write_rows.rows(batches, self._schema)
        except Exception as error:
            self.failure = error
            raise
