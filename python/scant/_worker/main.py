"""Serves the engine's calls, one at a time.

    call         header                     blobs                      reply
    load         file, or module and folder; shared
    tables                                                             tables
    open         table, options                                        class; schema, source
    offer        offers, disabled           source                     methods, taken; reader
    partitions   disabled                   source, reader or nothing  reader, each partition
    read         partition, limit           schema, reader, partition  batches, then an end
    open_writer  table, options, overwrite  schema                     writer
    write                                   writer                     "hungry"s, then a message
    commit                                  writer, message
    abort                                   writer, message or nothing

Any call may end with an error instead. During a read the engine also sends
"more" and "stop", which have no reply. During a write it answers each "hungry"
with "rows" or "end", and may send "stop". Any request may list, as "freed", the
places in the shared memory that the engine has done with.
"""

import faulthandler
import gc
import queue
import threading
from typing import BinaryIO

from scant import _pyspark
from scant._worker import errors, planning, reading
from scant._worker.catalog import Catalog
from scant._worker.channel import Channel, Message
from scant._worker.flow import Flow
from scant._worker.shared import SharedMemory


def serve(requests: BinaryIO, replies: BinaryIO, lifeline: int) -> None:
    faulthandler.enable()
    if not _pyspark.INSTALLED:
        from scant._standin import modules

        modules.install()
    gc.freeze()  # Spares each collection a walk through everything imported so far.
    _Worker(Channel(requests, replies, lifeline)).run()


class _Worker:
    """The user's code runs on the main thread, where a signal can interrupt it."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._calls: queue.SimpleQueue[Message] = queue.SimpleQueue()
        self._to_write: queue.SimpleQueue[Message] = queue.SimpleQueue()
        self._shared = SharedMemory()
        self._flow = Flow(channel, self._shared)
        self._catalog = Catalog()

    def run(self) -> None:
        threading.Thread(target=self._listen, daemon=True).start()
        while True:
            call = self._calls.get()
            try:
                self._channel.send(self._answer(call))
            except BaseException as error:  # A source's sys.exit() is an error too.
                header = {"error": errors.describe(error), "interrupted": self._flow.interrupted}
                self._channel.send(Message(header, []))

    def _listen(self) -> None:
        while True:
            message = self._channel.receive()
            self._shared.free(message.header.get("freed", []))
            match message.header["call"]:
                case "more":
                    self._flow.want_more()
                case "stop":
                    self._flow.stop()
                case "rows" | "end":
                    self._to_write.put(message)
                case _:
                    self._flow.reset()
                    self._calls.put(message)

    def _answer(self, call: Message) -> Message:
        header, blobs = call
        match header["call"]:
            case "load":
                if "shared" in header:
                    self._shared.open(header["shared"])
                self._catalog.load(
                    header.get("file"), header.get("module", ""), header.get("folder")
                )
                return Message({}, [])
            case "tables":
                return Message({"tables": self._catalog.names()}, [])
            case "open":
                source_class = self._catalog.find(header["table"])
                return planning.open_source(source_class, header.get("options", {}))
            case "offer":
                return planning.offer(blobs[0], header["offers"], header.get("disabled", {}))
            case "partitions":
                return planning.partitions(blobs[0], blobs[1], header.get("disabled", {}))
            case "read":
                task = reading.Task(header.get("partition", 0), header.get("limit"), *blobs)
                reading.read(task, self._flow)
                return Message({"interrupted": self._flow.interrupted}, [])
        return self._answer_writer(call)

    def _answer_writer(self, call: Message) -> Message:
        from scant._worker import writing  # A read starts sooner without it.

        header, blobs = call
        match header["call"]:
            case "open_writer":
                source_class = self._catalog.find(header["table"])
                options, overwrite = header.get("options", {}), header.get("overwrite", False)
                return writing.open_writer(source_class, options, overwrite, blobs[0])
            case "write":
                streams = writing.request_streams(self._channel, self._to_write)
                return writing.write(blobs[0], streams, self._flow)
            case "commit" | "abort":
                return writing.finish(header["call"], *blobs)
        raise errors.SourceError(f"the worker has no call {header['call']!r}")
