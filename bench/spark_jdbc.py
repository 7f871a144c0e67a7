"""Spark's own JDBC writer, with batching. Run by spark-submit with SOURCE URL USER TABLE."""

import sys

from pyspark.sql import SparkSession

source, url, user, table = sys.argv[1:]
spark = SparkSession.builder.getOrCreate()
settings = {
    "user": user,
    "driver": "org.postgresql.Driver",
    "batchsize": "10000",
    "reWriteBatchedInserts": "true",
}
spark.read.parquet(source).write.jdbc(url, table, "append", settings)
spark.stop()
