"""Base classes for streaming, which Scant does not call.

They let a file that also defines a stream load for its batch reader or writer.
"""

__all__ = [
    "DataSourceStreamArrowWriter",
    "DataSourceStreamReader",
    "DataSourceStreamWriter",
    "SimpleDataSourceStreamReader",
]


class DataSourceStreamReader:
    pass


class SimpleDataSourceStreamReader:
    pass


class DataSourceStreamWriter:
    pass


class DataSourceStreamArrowWriter(DataSourceStreamWriter):
    pass
