# Servers, and the independent clients that read back what Wharf wrote. pyarrow, DuckDB and psycopg
# have builds in common for no later Python.
name: wharf-test
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12
  - postgresql=18
  - pytest
  - pytest-xdist
  - hypothesis
  - psycopg=3
  - pymysql
  - pyarrow=25
  - python-duckdb=1.5
  - polars
  - fastavro
  - openpyxl
  - xlsxwriter
  - zstandard
  - minio-server
  - boto3
  - h2
  - jsonschema
  - nodejs=26
  - mailpit
  - croniter
  - httpx
  - openapi-spec-validator
  - pyyaml
