# Thrift's code generator, and the Boost headers that Thrift's own include. They stand apart because
# the generator pins another build of libthrift than the one that comes with Parquet.
name: wharf-thrift
channels: [conda-forge, nodefaults]
dependencies:
  - thrift-compiler=0.22
  - libboost-headers
