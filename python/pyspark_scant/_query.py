"""A query that has been loaded, and what Spark has asked of it since."""

import base64
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa

from pyspark_scant import _binary
from pyspark_scant._options import Options, quote


@dataclass(frozen=True)
class Query:
    options: Options
    sql: str
    # The Paimon snapshots and the samples' seeds, as they were when it was loaded.
    pin: str
    # The columns that Spark gets, in Scant's types.
    schema: pa.Schema
    # False if a collation may make text compare otherwise than in Spark.
    text_is_plain: bool
    conditions: tuple[str, ...] = ()
    limit: int | None = None

    @staticmethod
    def load(options: Options) -> "Query":
        answer = _binary.ask({**options.sources, "Step": "pin", "SQL": options.sql})
        schema = pa.ipc.open_stream(base64.b64decode(answer["Schema"])).schema
        name, count = Counter(name.lower() for name in schema.names).most_common(1)[0]
        if count > 1:
            raise ValueError(f"scant: the query has {count} columns named {name!r}: rename them")
        query = Query(options, answer["SQL"], answer["Pin"], schema, not answer["MayCollate"])
        return query if options.columns is None else query.select(options.columns)

    def select(self, names: list[str]) -> "Query":
        fields = {field.name.lower(): field for field in self.schema}
        for name in names:
            if name.lower() not in fields:
                known = ", ".join(self.schema.names)
                raise ValueError(f"scant: there is no column {name!r}; the columns are {known}")
        if len({name.lower() for name in names}) < len(names):
            raise ValueError("scant: a column is asked for twice")
        return replace(self, schema=pa.schema(fields[name.lower()] for name in names))

    def plan(self, step: str = "plan") -> dict[str, Any]:
        sql = f"SELECT {', '.join(map(quote, self.schema.names))} FROM (\n{self.sql}\n)"
        if self.conditions:
            sql += " WHERE " + " AND ".join(self.conditions)
        if self.limit is not None:
            sql += f" LIMIT {self.limit}"
        request = {"Step": step, "SQL": sql, "Pin": self.pin, "TaskBytes": self.options.task_size}
        return _binary.ask({**self.options.sources, **request})
