"""Runs the scant binary: a line of JSON in, and JSON or an Arrow stream out."""

import contextlib
import fcntl
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

_PROTOCOL = 1
_PIPE_BYTES = 1 << 20
# A child that is told to stop gets this long to cancel its statements and remove its files.
_STOP_SECONDS = 1.5
_ERROR_BYTES = 8192


class ScantError(RuntimeError):
    pass


def find() -> str:
    if named := os.environ.get("SCANT_BIN"):
        if found := shutil.which(named):
            return found
        raise ScantError(f"scant: SCANT_BIN is {named}, which is not a program on this machine")
    # The wheel's own copy is sure to be of this release.
    if found := shutil.which(Path(__file__).with_name("scant").as_posix()) or shutil.which("scant"):
        return found
    raise ScantError(
        "scant: the binary is not on this machine: "
        "install the wheel from `make dist`, put scant on the PATH, or set SCANT_BIN"
    )


def ask(request: dict[str, Any]) -> dict[str, Any]:
    with _child(request) as output:
        text = output.read()
    answer: dict[str, Any] = json.loads(text)
    return answer


def read(request: dict[str, Any]) -> Iterator[pa.RecordBatch]:
    with _child(request) as output:
        yield from pa.ipc.open_stream(output)


@contextlib.contextmanager
def _child(request: dict[str, Any]) -> Iterator[IO[bytes]]:
    """Gives the child's output. Leaving fails unless the child succeeded, and always ends it."""
    pipe = subprocess.PIPE
    with tempfile.TemporaryFile() as errors:
        child = subprocess.Popen(
            [find(), "spark"], stdin=pipe, stdout=pipe, stderr=errors, env=_environment()
        )
        assert child.stdin and child.stdout
        try:
            with contextlib.suppress(AttributeError, OSError):  # Only Linux can.
                fcntl.fcntl(child.stdout, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
            with contextlib.suppress(BrokenPipeError):  # Its status tells why.
                child.stdin.write(json.dumps({"Protocol": _PROTOCOL, **request}).encode() + b"\n")
                child.stdin.flush()
            try:
                yield child.stdout
            except (pa.ArrowInvalid, OSError):  # The stream was cut short.
                with contextlib.suppress(subprocess.TimeoutExpired):
                    _check(child.wait(_STOP_SECONDS), errors)
                raise
            _check(child.wait(), errors)
        finally:
            _stop(child)


def _environment() -> dict[str, str]:
    # A task has a memory limit, below which it need seldom collect its garbage.
    environment = {"SCANT_PYTHON": sys.executable, "GOGC": "400", **os.environ}
    # Spark clears these folders, whatever a killed task has spilled there.
    if os.path.isdir(scratch := environment.get("SPARK_LOCAL_DIRS", "").split(",")[0]):
        environment["TMPDIR"] = scratch
    return environment


def _check(status: int, errors: IO[bytes]) -> None:
    errors.seek(max(0, errors.seek(0, os.SEEK_END) - _ERROR_BYTES))
    said = errors.read().decode(errors="replace").strip()
    if status < 0:
        advice = "; if it ran out of memory, lower task_memory" if -status == signal.SIGKILL else ""
        raise ScantError(f"scant: {signal.strsignal(-status)} (signal {-status}){advice}\n{said}")
    if status != 0:
        raise ScantError(said or f"scant: it ended with status {status}")
    if said:
        print(said, file=sys.stderr, flush=True)


def _stop(child: "subprocess.Popen[bytes]") -> None:
    for end in (child.stdin, child.stdout):  # Closing these tells it to stop.
        with contextlib.suppress(OSError):
            assert end
            end.close()
    try:
        child.wait(_STOP_SECONDS)
    except subprocess.TimeoutExpired:
        child.kill()
        child.wait()
