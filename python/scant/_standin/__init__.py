"""What a data source imports from pyspark, for interpreters that lack it."""
