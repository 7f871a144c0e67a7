# The compiler and the libraries that Wharf links. `./dev` creates this environment on first use.
name: wharf
channels: [conda-forge, nodefaults]
dependencies:
  - gxx=15
  - sysroot_linux-64=2.28
  - cmake>=3.29
  - ninja
  - pkg-config
  - ccache
  - mold
  - libarrow=25
  - libparquet=25
  - libpq=18
  - libsqlite>=3.45
  - mariadb-connector-c=3.4
  - unixodbc=2.3
  - libiconv
  - libduckdb=1.5
  - libadbc-driver-manager
  - bzip2
  - expat
  - isa-l
  - libdeflate
  - liblzma-devel
  - libzip
  - simdjson=4
  - snappy
  - tomlplusplus
  - xxhash
  - zstd
  - cli11=2
  - fast_float=8
  - fmt=12
  - nlohmann_json=3
  - simdutf=8
  - gtest=1.17
  - gmock=1.17
