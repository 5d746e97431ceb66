"""The options of a read, checked."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

_KNOWN = (
    "attach, attach.NAME, config, set.NAME, table, query, columns, "
    "push_filters, push_limit, task_size, task_threads, task_memory"
)
_UNITS = {"": 1, "k": 1 << 10, "m": 1 << 20, "g": 1 << 30, "t": 1 << 40}
_LEAST_MEMORY = 128 << 20


@dataclass(frozen=True)
class Options:
    # The part of every request to the binary that says where the tables are.
    sources: dict[str, Any]
    sql: str
    columns: list[str] | None
    push_filters: bool
    push_limit: bool
    task_size: int
    # Zero is as many as Spark gives the task.
    task_threads: int
    task_memory: int


def parse(options: Mapping[str, str]) -> Options:
    left = {name.lower(): str(value) for name, value in options.items()}
    columns = left.pop("columns", None)
    parsed = Options(
        sources=_sources(left),
        sql=_sql(left),
        columns=None if columns is None else _names("columns", columns, ","),
        push_filters=_flag("push_filters", left),
        push_limit=_flag("push_limit", left),
        task_size=_size("task_size", left, "128MB"),
        task_threads=_threads(left),
        task_memory=_size("task_memory", left, "1GB"),
    )
    if left:
        raise ValueError(f"scant: there is no option {min(left)}; the options are {_KNOWN}")
    if parsed.task_memory < _LEAST_MEMORY:
        raise ValueError("scant: task_memory is at least 128MB")
    return parsed


def quote(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _sources(left: dict[str, str]) -> dict[str, Any]:
    def prefixed(prefix: str) -> dict[str, str]:
        names = [name for name in left if name.startswith(prefix)]
        return {name.removeprefix(prefix): left.pop(name) for name in names}

    attach = [line.strip() for line in left.pop("attach", "").splitlines() if line.strip()]
    attach += [f"{name}={url}" for name, url in prefixed("attach.").items()]
    config = left.pop("config", "")
    return {"Dir": os.getcwd(), "Config": config, "Attach": attach, "Settings": prefixed("set.")}


def _sql(left: dict[str, str]) -> str:
    # path is the argument of load(), but also a folder that CREATE TABLE makes up.
    path, query = left.pop("path", None), left.pop("query", None)
    table = left.pop("table", path if query is None else None)
    if table is not None and query is None:
        return "SELECT * FROM " + ".".join(map(quote, _names("table", table, ".")))
    if query is not None and table is None:
        return query
    raise ValueError("scant: give either the option table, as in p.db.orders, or the option query")


def _names(option: str, text: str, separator: str) -> list[str]:
    """Splits a list of names, each bare or in SQL's or Spark's quotes."""
    part = re.compile(
        rf'\s*(?:"((?:[^"]|"")+)"|`((?:[^`]|``)+)`|([^"`\s{separator}][^"`{separator}]*?))\s*'
        rf"(?:([{separator}])|\Z)"
    )
    names: list[str] = []
    at = 0
    while found := part.match(text, at):
        quoted, ticked, bare, more = found.groups()
        names.append(quoted.replace('""', '"') if quoted else bare or ticked.replace("``", "`"))
        if not more:
            return names
        at = found.end()
    raise ValueError(
        f"scant: the option {option} takes names with {separator!r} between them; "
        "put an odd one in double quotes"
    )


def _flag(name: str, left: dict[str, str]) -> bool:
    value = left.pop(name, "false").lower()
    if value not in ("true", "false"):
        raise ValueError(f"scant: the option {name} is true or false")
    return value == "true"


def _size(name: str, left: dict[str, str], default: str) -> int:
    found = re.fullmatch(r"([1-9]\d{0,11}) ?([kmgt]?)i?b?", left.pop(name, default).lower())
    if not found or (size := int(found[1]) * _UNITS[found[2]]) >= 1 << 62:
        raise ValueError(f"scant: the option {name} takes a size, such as {default}")
    return size


def _threads(left: dict[str, str]) -> int:
    value = left.pop("task_threads", None)
    if value is not None and not re.fullmatch(r"[1-9]\d{0,2}", value):
        raise ValueError("scant: the option task_threads takes a whole number from 1 to 999")
    return int(value or 0)
