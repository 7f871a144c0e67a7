// The entry points of libwharf-arrow.so, which formats/registry looks up by name.

#include "formats/parquet/parquet_format.h"

extern "C" [[gnu::visibility("default")]] const wharf::Format* WharfParquetFormat() {
  static const wharf::ParquetFormat kFormat;
  return &kFormat;
}
