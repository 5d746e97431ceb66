"""The data source that Spark sees."""

import pyarrow as pa
from pyspark.sql.datasource import DataSource, DataSourceReader
from pyspark.sql.types import StructType

from pyspark_scant import _options, _reader, _types
from pyspark_scant._query import Query

_READERS = {
    (False, False): _reader.Reader,
    (True, False): _reader.FilterReader,
    (False, True): _reader.LimitReader,
    (True, True): _reader.FilterLimitReader,
}


class DefaultSource(DataSource):
    """Reads a table, or a query's result, through the scant binary."""

    @classmethod
    def name(cls) -> str:
        return "scant"

    def __init__(self, options: dict[str, str]) -> None:
        super().__init__(options)
        # Spark makes the source once and pickles it, so every plan of a DataFrame has this one pin.
        self._query = Query.load(_options.parse(options))

    def schema(self) -> StructType:
        return StructType([_types.spark_field(field) for field in self._query.schema])

    def reader(self, schema: StructType) -> DataSourceReader:
        """The schema is our own, unless the user gave one."""
        query = self._query.select(schema.fieldNames())
        fields = []
        for wanted, field in zip(schema.fields, query.schema, strict=True):
            ours = _types.spark_field(field).dataType.simpleString()
            if wanted.dataType.simpleString() != ours:
                raise ValueError(
                    f"scant: column {field.name!r} is {ours}, and the given schema says "
                    f"{wanted.dataType.simpleString()}: leave the schema out, or cast in a query"
                )
            fields.append(pa.field(wanted.name, _types.carried_as(field.type), wanted.nullable))
        reader = _READERS[query.options.push_filters, query.options.push_limit]
        return reader(query, pa.schema(fields))


def explain(options: dict[str, str]) -> str:
    """Returns Scant's plan for a read with these options, and how it is cut into tasks."""
    job = Query.load(_options.parse(options)).plan("explain")
    tasks = f"1, since {job['NotSplit']}" if job["NotSplit"] else len(job["Tasks"] or [])
    return f"{job['Plan'].rstrip()}\nTasks: {tasks}"
