"""Base classes for writing and streaming, which Scant does not call.

They let a file that also defines a writer or a stream load for its batch reader.
"""

__all__ = [
    "DataSourceArrowWriter",
    "DataSourceStreamArrowWriter",
    "DataSourceStreamReader",
    "DataSourceStreamWriter",
    "DataSourceWriter",
    "SimpleDataSourceStreamReader",
    "WriterCommitMessage",
]


class DataSourceWriter:
    pass


class DataSourceArrowWriter(DataSourceWriter):
    pass


class WriterCommitMessage:
    pass


class DataSourceStreamReader:
    pass


class SimpleDataSourceStreamReader:
    pass


class DataSourceStreamWriter:
    pass


class DataSourceStreamArrowWriter(DataSourceStreamWriter):
    pass
