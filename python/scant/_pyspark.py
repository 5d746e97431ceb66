"""Finds out whether the real pyspark can supply the data source classes."""


def _has_data_source_api() -> bool:
    try:
        from pyspark.sql import datasource
    except ImportError:
        return False
    return hasattr(datasource, "Filter")  # It came with pyspark 4.1.


INSTALLED = _has_data_source_api()
