"""Makes the stand-ins importable under pyspark's names."""

import sys
from types import ModuleType
from typing import Any

from scant._standin import (
    datasource,
    errors,
    filters,
    objects,
    row,
    runtime,
    types,
    unserved,
    writers,
)
from scant._worker import arrow_types


def install() -> None:
    """Supplies the package pyspark, in place of any that is too old to have data sources."""
    for name in [name for name in sys.modules if name.partition(".")[0] == "pyspark"]:
        del sys.modules[name]
    _add("pyspark", Row=row.Row, TaskContext=runtime.TaskContext)
    _add("pyspark.errors", errors)
    _add("pyspark.taskcontext", TaskContext=runtime.TaskContext)
    _add("pyspark.sql", Row=row.Row, SparkSession=runtime.SparkSession)
    _add("pyspark.sql.session", SparkSession=runtime.SparkSession)
    _add("pyspark.sql.types", types, objects, Row=row.Row)
    _add("pyspark.sql.datasource", datasource, filters, unserved, writers, Row=row.Row)
    _add("pyspark.sql.pandas")
    _add(
        "pyspark.sql.pandas.types",
        to_arrow_type=_ignoring_settings(arrow_types.to_arrow_type, arrow_types.SPARK),
        to_arrow_schema=_ignoring_settings(arrow_types.to_arrow_schema, arrow_types.SPARK),
        from_arrow_type=_ignoring_settings(arrow_types.from_arrow_type),
        from_arrow_schema=_ignoring_settings(arrow_types.from_arrow_schema),
    )


def _add(name: str, *sources: ModuleType, **members: Any) -> None:
    """Makes a module of the members and of the public names that the sources define."""
    module = ModuleType(name)
    module.__path__ = []
    for source in sources:
        for key, value in vars(source).items():
            defined_there = getattr(value, "__module__", None) == source.__name__
            if key == "ColumnPath" or (defined_there and not key.startswith("_")):
                setattr(module, key, value)
    vars(module).update(members)
    sys.modules[name] = module
    parent, _, child = name.rpartition(".")
    if parent:
        setattr(sys.modules[parent], child, module)


def _ignoring_settings(convert: Any, *fixed: Any) -> Any:
    """pyspark's helpers also take Spark's settings, which choose among types that Scant reads."""
    return lambda value, *settings, **named_settings: convert(value, *fixed)
