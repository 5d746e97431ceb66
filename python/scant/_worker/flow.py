"""Paces a read by the engine's demand, and stops it."""

import contextlib
import signal
import threading
from collections.abc import Iterator

import pyarrow as pa

from scant._worker.channel import Channel, Message
from scant._worker.shared import SharedMemory

# A read earns one batch of read-ahead for every so many that the engine has used.
# A short read thus fetches nothing that it was not asked for, and a long one never waits.
_BATCHES_PER_READ_AHEAD = 16
_MAX_READ_AHEAD = 4


class Stopped(BaseException):
    """The engine wants no more rows. `except Exception` does not catch it."""


class Flow:
    """The listening thread calls reset(), want_more() and stop(); the read calls the rest."""

    def __init__(self, channel: Channel, shared: SharedMemory) -> None:
        self._channel = channel
        self._shared = shared
        self._changed = threading.Condition()
        self._in_user_code = False
        self.interrupted = False
        self.reset()
        signal.signal(signal.SIGUSR1, self._interrupt)

    def reset(self) -> None:
        self._sent = 0
        self._used = 0
        self._stopped = False

    def want_more(self) -> None:
        with self._changed:
            self._used += 1
            self._changed.notify()

    def stop(self) -> None:
        with self._changed:
            self._stopped = True
            self._changed.notify()
        if self._in_user_code:
            # A signal ends a sleep or a wait on a socket.
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGUSR1)

    def send(self, batch: pa.RecordBatch) -> None:
        place = self._shared.write(batch)
        blobs = [] if place else [batch.serialize()]
        self._channel.send(Message({"batch": True, "place": place}, blobs))
        self._sent += 1

    def await_demand(self) -> None:
        """Returns when the next batch may be made."""
        with self._changed:
            self._changed.wait_for(lambda: self._stopped or self._has_demand())
        if self._stopped:
            raise Stopped

    @contextlib.contextmanager
    def user_code(self) -> Iterator[None]:
        """Marks code that Stopped may be raised in, at any point."""
        try:
            self._in_user_code = True
            if self._stopped:
                raise Stopped
            yield
        finally:
            self._in_user_code = False

    def _has_demand(self) -> bool:
        read_ahead = min(self._used // _BATCHES_PER_READ_AHEAD, _MAX_READ_AHEAD)
        return self._sent <= self._used + read_ahead

    def _interrupt(self, signal_number: int, frame: object) -> None:
        if self._in_user_code and self._stopped:
            self._in_user_code = False
            self.interrupted = True
            raise Stopped
