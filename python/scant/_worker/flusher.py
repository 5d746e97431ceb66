"""Decides when gathered rows go to the engine."""

import contextlib
import threading

import pyarrow as pa

from scant._worker.flow import Flow
from scant._worker.rows import RowBuffer

# How long rows may wait for the rest of their batch.
_FLUSH_SECONDS = 0.05
# Each batch wakes several threads, so a read of so many rows sends them in batches of this size.
_LONG_READ_ROWS = 1 << 17
_FULL_BATCH_BYTES = 1 << 20


class Flusher:
    """Sends the rows, from a thread of its own while a slow generator holds ours."""

    def __init__(self, rows: RowBuffer, flow: Flow) -> None:
        self._rows = rows
        self._flow = flow
        self._held: list[pa.RecordBatch] = []
        self._sent = 0
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)

    def __enter__(self) -> "Flusher":
        self._thread.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._closed.set()
        self._thread.join()

    def flush(self, may_hold: bool = False) -> None:
        with self._lock:
            if len(self._rows):
                self._held.append(self._rows.take())
            size = sum(batch.get_total_buffer_size() for batch in self._held)
            if may_hold and self._sent >= _LONG_READ_ROWS and size < _FULL_BATCH_BYTES:
                return
            if self._held:
                for batch in pa.Table.from_batches(self._held).combine_chunks().to_batches():
                    self._flow.send(batch)
                self._held, self._sent = [], self._rows.taken

    def _run(self) -> None:
        sent = 0
        # Bad rows stay in the buffer, where the main thread meets the same error.
        with contextlib.suppress(Exception):
            while not self._closed.wait(_FLUSH_SECONDS):
                if self._sent == sent:
                    self.flush()
                sent = self._sent
