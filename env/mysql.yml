# The MySQL server for tests and benchmarks, and its own client as a peer.
name: wharf-mysql
channels: [conda-forge, nodefaults]
dependencies:
  - mysql-server=9
  - mysql-client=9
