# ODBC drivers for the tests. They stand apart because psqlODBC needs an older libpq.
name: wharf-odbc
channels: [conda-forge, nodefaults]
dependencies:
  - psqlodbc
