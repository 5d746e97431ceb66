"""The tables of the soak test's Python source."""

import itertools

from pyspark.sql.datasource import DataSource, DataSourceReader, EqualTo


class Squares(DataSource):
    @classmethod
    def name(cls):
        return cls.__name__.lower()

    def schema(self):
        return "id bigint, square bigint"

    def reader(self, schema):
        return Reader(self.name())


class Endless(Squares):
    pass


class Failing(Squares):
    pass


class Reader(DataSourceReader):
    def __init__(self, table):
        self.table, self.ids = table, range(1, 1001)

    def pushFilters(self, filters):
        for f in filters:
            if self.table == "squares" and isinstance(f, EqualTo) and f.attribute == ("id",):
                self.ids = [f.value] if f.value in self.ids else []
            else:
                yield f

    def read(self, partition):
        for n in itertools.count(1) if self.table == "endless" else self.ids:
            yield n, n * n
        if self.table == "failing":
            raise ConnectionError("the rest is missing")
