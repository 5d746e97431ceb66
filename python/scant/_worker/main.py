"""Serves the engine's calls, one at a time.

    call          header                 blobs                      reply
    load          file or module
    tables                                                          tables
    open          table, options                                    class; schema, source
    push_filters  filters                source                     taken; reader
    push_limit    filters, taken, limit  source                     accepted; reader
    partitions                           source, reader or nothing  reader, each partition
    read          partition, limit       schema, reader, partition  batches, then an end

Any call may end with an error instead. During a read the engine also sends
"more" and "stop", which have no reply.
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
        self._flow = Flow(channel)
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
            match message.header["call"]:
                case "more":
                    self._flow.want_more()
                case "stop":
                    self._flow.stop()
                case _:
                    self._flow.reset()
                    self._calls.put(message)

    def _answer(self, call: Message) -> Message:
        header, blobs = call
        match header["call"]:
            case "load":
                self._catalog.load(header.get("file"), header.get("module", ""))
                return Message({}, [])
            case "tables":
                return Message({"tables": self._catalog.names()}, [])
            case "open":
                source_class = self._catalog.find(header["table"])
                return planning.open_source(source_class, header.get("options", {}))
            case "push_filters":
                return planning.push_filters(blobs[0], header["filters"])
            case "push_limit":
                filters, taken = header.get("filters", []), header.get("taken", [])
                return planning.push_limit(blobs[0], filters, taken, header["limit"])
            case "partitions":
                return planning.partitions(*blobs)
            case "read":
                task = reading.Task(header.get("partition", 0), header.get("limit"), *blobs)
                reading.read(task, self._flow)
                return Message({"interrupted": self._flow.interrupted}, [])
        raise errors.SourceError(f"the worker has no call {header['call']!r}")
