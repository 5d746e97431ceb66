from pyspark.sql.datasource import DataSource, DataSourceReader, LessThan


class Liar(DataSource):
    @classmethod
    def name(cls):
        return "liar"

    def schema(self):
        return "n bigint"

    def reader(self, schema):
        return Reader()


class Reader(DataSourceReader):
    def pushFilters(self, filters):
        """Takes < and forgets it."""
        return [f for f in filters if not isinstance(f, LessThan)]

    def read(self, partition):
        return ((n,) for n in range(1000))
