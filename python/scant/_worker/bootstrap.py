"""Scant's Python worker.

The engine runs this text with `python -c` and sends the package scant down the
request pipe, so nothing is installed or unpacked. Any Python 3 must get far
enough to say that it is too old.
"""

import sys

# The working directory could hide a standard module.
if __name__ == "__main__" and sys.path[:1] == [""]:
    del sys.path[0]

import json
import os
import struct
from importlib.machinery import ModuleSpec
from types import ModuleType

REQUESTS, REPLIES, LIFELINE = 3, 4, 5


class Importer:
    """Imports modules from the texts of their files."""

    def __init__(self, texts: "dict[str, str]") -> None:
        self.texts = texts

    def find_spec(self, name: str, path: object = None, target: object = None) -> "ModuleSpec|None":
        stem = name.replace(".", "/")
        for file, is_package in (stem + ".py", False), (stem + "/__init__.py", True):
            if file in self.texts:
                return ModuleSpec(name, self, loader_state=file, is_package=is_package)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__
        file = module.__spec__.loader_state
        exec(compile(self.texts[file], "<scant>/" + file, "exec"), vars(module))


def unmet_need() -> str:
    if sys.hexversion < 0x030A0000:
        return sys.executable + " is too old: set SCANT_PYTHON to Python 3.10 or later"
    try:
        import pyarrow  # noqa: F401
    except ImportError as error:
        advice = "run `{} -m pip install pyarrow`, or set SCANT_PYTHON to a Python that has it"
        return ("cannot import pyarrow ({}): " + advice).format(error, sys.executable)
    return ""


def start() -> None:
    requests, replies = os.fdopen(REQUESTS, "rb"), os.fdopen(REPLIES, "wb")
    code = requests.readline()
    if not code.endswith(b"\n"):
        return  # The engine has gone.
    need = unmet_need()
    if need:
        header = json.dumps({"error": need}).encode()
        replies.write(struct.pack("<II", 1, len(header)) + header)
        replies.flush()
        requests.read()  # An exit now could overtake the reply.
        return
    sys.meta_path.insert(0, Importer(json.loads(code)))
    from scant._worker.main import serve

    serve(requests, replies, LIFELINE)


if __name__ == "__main__":
    start()
