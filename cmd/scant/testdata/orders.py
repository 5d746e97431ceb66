"""A table whose reader takes every offer, but for the method that the option "without" names."""

import random

from pyspark.sql.datasource import DataSource, DataSourceReader, In, LessThan


class Orders(DataSource):
    @classmethod
    def name(cls):
        return "orders"

    def schema(self):
        return "id int, status string"

    def reader(self, schema):
        methods = {name: method for name, method in vars(Offers).items() if name.startswith("p")}
        methods.pop(self.options.get("without"), None)
        return type("Reader", (Rows,), methods)()


class Rows(DataSourceReader):
    def __init__(self):
        self.rows = [{"id": i, "status": "paid" if i % 4 else "open"} for i in range(1000)]
        self.columns = ["id", "status"]

    def read(self, partition):
        return (tuple(row[column] for column in self.columns) for row in self.rows)


class Offers:
    def pushSample(self, sample):
        draw = random.Random(sample.seed).random
        self.rows = [row for row in self.rows if draw() < sample.fraction]
        return True

    def pushFilters(self, filters):
        for f in filters:
            if isinstance(f, LessThan):
                self.rows = [row for row in self.rows if row[f.attribute[0]] < f.value]
            elif isinstance(f, In):
                self.rows = [row for row in self.rows if row[f.attribute[0]] in f.value]
            else:
                yield f

    def pushLimit(self, limit):
        self.rows = self.rows[:limit]
        return True

    def pushTopN(self, orders, limit):
        for order in reversed(orders):
            self.rows.sort(key=lambda row: row[order.attribute[0]], reverse=order.descending)
        self.rows = self.rows[:limit]
        return True

    def pruneColumns(self, requiredSchema):
        self.columns = requiredSchema.names
        return True
