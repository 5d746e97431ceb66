from pyspark.sql.datasource import DataSource, DataSourceReader, LessThan


class Items(DataSource):
    @classmethod
    def name(cls):
        return "items"

    def schema(self):
        return "id bigint, name string"

    def reader(self, schema):
        return Reader(int(self.options.get("rows", 100)))


class Reader(DataSourceReader):
    def __init__(self, rows):
        self.rows = [(i, f"item{i % 40}" if i % 9 else None) for i in range(rows)]

    def pushFilters(self, filters):
        """Takes a NULL for empty text."""
        for f in filters:
            if isinstance(f, LessThan) and f.attribute == ("name",):
                self.rows = [row for row in self.rows if (row[1] or "") < f.value]
            else:
                yield f

    def pushLimit(self, limit):
        self.rows = self.rows[:limit]
        return True

    def read(self, partition):
        return iter(self.rows)
