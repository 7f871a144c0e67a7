# Spark, for its HiveServer2 endpoint, beeline and a cluster of its own.
name: wharf-spark
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12
  - pyspark=4.1
  - openjdk=17
