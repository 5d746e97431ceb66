"""Memory in which the engine reads batches in place. sources/python/shared.go is its other side."""

import contextlib
import mmap
import os
import threading

import pyarrow as pa

_DESCRIPTOR = 6
_ALIGNMENT = 64
# The pipe is as fast for a smaller batch.
_MIN_BYTES = 64 << 10
# Without options, a writer takes an older format from the environment.
_OPTIONS = pa.ipc.IpcWriteOptions()


class SharedMemory:
    """It has no room until it is opened. One thread may free places while another writes."""

    def __init__(self) -> None:
        self._memory = memoryview(b"")
        self._lock = threading.Lock()
        # The bytes in use, by the start of the batch that they end with.
        self._lent: dict[int, tuple[int, int]] = {}

    def open(self, size: int) -> None:
        with contextlib.suppress(OSError):  # The pipe can carry everything.
            self._memory = memoryview(mmap.mmap(_DESCRIPTOR, size))
            os.close(_DESCRIPTOR)

    def write(self, batch: pa.RecordBatch) -> dict[str, int] | None:
        """Returns the place of the batch's IPC message, or None if the pipe must carry it."""
        if not self._memory or batch.get_total_buffer_size() < _MIN_BYTES:
            return None
        # Only a stream's writer can be given memory to fill, and it begins with the schema.
        schema_size = batch.schema.serialize().size
        size = schema_size + pa.ipc.get_record_batch_size(batch)
        at = self._find_room(size)
        if at + size > len(self._memory):
            return None
        sink = pa.FixedSizeBufferWriter(pa.py_buffer(self._memory[at : at + size]))
        pa.ipc.RecordBatchStreamWriter(sink, batch.schema, options=_OPTIONS).write_batch(batch)
        with self._lock:
            self._lent[at + schema_size] = at, at + size
        return {"start": at + schema_size, "end": at + size}

    def free(self, starts: list[int]) -> None:
        with self._lock:
            for start in starts:
                del self._lent[start]

    def _find_room(self, size: int) -> int:
        """The lowest gap is the likeliest to be in a cache, and keeps the rest untouched."""
        at = 0
        with self._lock:
            for start, end in sorted(self._lent.values()):
                if at + size <= start:
                    break
                at = end + -end % _ALIGNMENT
        return at
