# ADBC's PostgreSQL driver, a peer in the benchmarks. It needs Python 3.10.
name: wharf-adbc
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.10
  - adbc-driver-postgresql
  - importlib_resources
  - pyarrow
