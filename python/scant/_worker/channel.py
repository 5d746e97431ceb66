"""The pipes to the engine. sources/python/protocol.go describes a message."""

import fcntl
import json
import os
import signal
from typing import Any, BinaryIO, NamedTuple, NoReturn

from scant._worker.errors import SourceError

_MAX_PART_BYTES = (1 << 32) - 1


class Message(NamedTuple):
    header: dict[str, Any]
    blobs: list[Any]


class Channel:
    """One thread at a time may receive, and one may send."""

    def __init__(self, requests: BinaryIO, replies: BinaryIO, lifeline: int) -> None:
        self._requests = requests
        self._replies = replies
        for descriptor in requests.fileno(), replies.fileno(), lifeline:
            os.set_inheritable(descriptor, False)
        _die_with(lifeline)

    def receive(self) -> Message:
        parts = [self._read(self._read_length()) for _ in range(self._read_length())]
        return Message(json.loads(parts[0]), parts[1:])

    def send(self, message: Message) -> None:
        parts = [json.dumps(message.header).encode(), *message.blobs]
        if max(map(len, parts)) > _MAX_PART_BYTES:
            raise SourceError("a batch or a reader is larger than 4 GiB: make it smaller")
        try:
            self._replies.write(len(parts).to_bytes(4, "little"))
            for part in parts:
                self._replies.write(len(part).to_bytes(4, "little"))
                self._replies.write(part)
            self._replies.flush()
        except OSError:
            _die()

    def _read_length(self) -> int:
        return int.from_bytes(self._read(4), "little")

    def _read(self, size: int) -> bytes:
        try:
            data = self._requests.read(size)
        except OSError:
            _die()
        if len(data) < size:
            _die()
        return data


def _die_with(lifeline: int) -> None:
    """Has the kernel signal our process group when the engine's end of the pipe closes.

    On Linux that signal is fatal, even to C code that never lets another thread run.
    Elsewhere the worker ends when it finds the request pipe closed.
    """
    signal.signal(signal.SIGIO, signal.SIG_DFL)
    fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpgrp())
    fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)


def _die() -> NoReturn:
    """Ends the worker and its children, which the engine has put in a group of their own."""
    os.killpg(os.getpgrp(), signal.SIGKILL)
    os._exit(1)
