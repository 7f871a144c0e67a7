# Spark, for its HiveServer2 endpoint, beeline and a cluster of its own. It supports no later Python
# or Java.
name: wharf-spark
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.14
  - pyspark=4.1
  - openjdk=21
