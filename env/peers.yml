# Programs that only the benchmarks run. ADBC's PostgreSQL driver needs Python 3.10.
name: wharf-peers
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.10
  - adbc-driver-postgresql
  - duckdb-cli
  - importlib_resources
  - pyarrow
  - sqlite>=3.45
  - time
