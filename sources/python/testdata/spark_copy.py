"""Has Spark run the copies that standard input lists as JSON.

A copy that fails leaves its error where its rows would be.
"""

import json
import sys
from pathlib import Path

import matrix
from pyspark.sql import SparkSession
from pyspark.sql.functions import col, unwrap_udt

SOURCES = "Values", "Batches", "Stored", "Months", "Calendar", "ArrowDataSource"
SETTINGS = {
    "spark.master": "local[1]",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.memory": "600m",
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    "spark.ui.enabled": "false",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.timeType.enabled": "true",
}


def as_scant_reads(stored):
    shapes = [
        f"if({c} is null, null, named_struct('srid', st_srid({c}), 'wkb', st_asbinary({c}))) {c}"
        for c in ("plane", "globe")
    ]
    return stored.withColumn("z", unwrap_udt(col("z"))).selectExpr("to_json(v) v", "z", *shapes)


def main():
    spark = SparkSession.builder.config(map=SETTINGS).getOrCreate()
    spark.sparkContext.setLogLevel("OFF")
    for name in *SOURCES, "DumpRows", "DumpBatches":
        spark.dataSource.register(getattr(matrix, name))
    for copy in json.load(sys.stdin):
        try:
            rows = spark.read.format(copy["From"]).options(**copy["Options"] or {}).load()
            if copy["From"] == "Stored":
                rows = as_scant_reads(rows)
            if not copy["To"]:
                rows.collect()
            rows.write.format(copy["To"]).mode("append").save(copy["Path"])
        except Exception as error:
            Path(copy["Path"]).write_text(str(error), "utf-8")
    spark.stop()


main()
