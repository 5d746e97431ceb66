"""Turns failures into the text that the user sees."""

import os
import reprlib
import sys

_OUR_FILES = (
    "<scant>/",
    "<frozen importlib",
    os.path.join(os.path.dirname(os.__file__), "importlib"),
)


class SourceError(Exception):
    """A data source broke the contract. The message says it all, so there is no traceback."""


def describe(error: BaseException) -> str:
    if isinstance(error, SourceError):
        return str(error)
    import traceback  # Slow to import, and rarely needed.

    report = traceback.TracebackException.from_exception(error)
    pending = [report]
    while pending:
        link = pending.pop()
        link.stack[:] = [frame for frame in link.stack if not frame.filename.startswith(_OUR_FILES)]
        pending += filter(None, [link.__cause__, link.__context__])
        pending += getattr(link, "exceptions", None) or []
    text = "Python raised an exception:\n" + "".join(report.format()).rstrip()
    if isinstance(error, ImportError):
        text += f"\nInstall what it needs with `{sys.executable} -m pip install`"
        text += ", or set SCANT_PYTHON to a Python that has it."
    return text


def method_name(owner: object, name: str) -> str:
    return f"{type(owner).__name__}.{name}()"


def show(value: object) -> str:
    """Describes a value briefly, with its type."""
    if isinstance(value, str) and len(value) > 200:
        return f"a str of {len(value)} characters"
    shortener = reprlib.Repr()
    # Half of an option's value would get past the engine's search for secrets.
    shortener.maxstring = shortener.maxother = 1000
    return f"{shortener.repr(value)} ({type(value).__name__})"
