# Packs what `./dev package` has built and staged. It also gives, as variants, the versions of the
# libraries that the build linked, from which their run exports make the dependencies.
package:
  name: wharf
  version: ${{ env.get("WHARF_VERSION") }}

source:
  path: ../build/package/staged
  use_gitignore: false

build:
  string: ${{ env.get("WHARF_BUILD") }}
  script: |
    cp -R bin lib share "$PREFIX"
    for name in cereal cli11 cpp-httplib fast_float libboost-headers nlohmann_json quickjs tomlplusplus xxhash; do
      unpacked=$(grep -oP '"extracted_package_dir": *"\K[^"]+' "$BUILD_PREFIX"/conda-meta/$name-[0-9]*.json)
      cp -R "$unpacked/info/licenses" "$PREFIX/share/wharf/licenses/$name"
    done
  dynamic_linking:
    overlinking_behavior: error

requirements:
  build:
    - sysroot_linux-64
    # Their code is compiled in, so the package carries their licences.
    - cereal
    - cli11
    - cpp-httplib
    - fast_float
    - libboost-headers
    - nlohmann_json
    - quickjs
    - tomlplusplus
    - xxhash
  host:
    - bzip2
    - expat
    - fmt
    - isa-l
    - libadbc-driver-manager
    - libarrow
    - libdeflate
    - libgcc
    - libiconv
    - liblzma-devel
    - libparquet
    - libpq
    - libsqlite
    - libstdcxx
    - libthrift
    - libzip
    - mariadb-connector-c
    - openssl
    - simdutf
    - snappy
    - unixodbc
    - yaml-cpp
    - zstd
    # These are opened by name on first use, so no check of linking notices their absence.
    - libcurl
    - libduckdb
  run:
    - ca-certificates
    - tzdata
    # These have no run exports.
    - ${{ pin_compatible("libgcc", upper_bound=None) }}
    - ${{ pin_compatible("libstdcxx", upper_bound=None) }}
    - ${{ pin_compatible("mariadb-connector-c", upper_bound="x.x") }}

about:
  summary: Exports table data into databases, services and files, exactly and all or nothing
  license: Apache-2.0
  license_file: share/wharf/LICENSE
