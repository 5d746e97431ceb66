"""The Spark data source "scant", which Spark finds by this module's name.

    spark.read.format("scant").option("attach", "p=paimon:DIR").option("table", "p.db.t").load()

To register it by hand, call spark.dataSource.register(pyspark_scant.DefaultSource).
"""

from typing import TYPE_CHECKING

# Spark imports every pyspark_* module, and one that fails hides all the others' sources.
try:
    from pyspark_scant._source import DefaultSource as DefaultSource
    from pyspark_scant._source import explain as explain
except Exception as error:
    _cause = f"{type(error).__name__}: {error}"
    if not TYPE_CHECKING:

        def __getattr__(name: str) -> object:
            raise AttributeError(
                f"pyspark_scant.{name} needs pyspark 4.0 or later and pyarrow ({_cause})"
            )
