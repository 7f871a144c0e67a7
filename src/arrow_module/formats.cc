// The formats of libwharf-arrow.so, which formats/registry looks up by name.

#include "formats/ipc/ipc_format.h"
#include "formats/orc/orc_format.h"
#include "formats/parquet/parquet_format.h"

#pragma GCC visibility push(default)
extern "C" {

const wharf::Format* WharfParquetFormat() {
  static const wharf::ParquetFormat kFormat;
  return &kFormat;
}
const wharf::Format* WharfOrcFormat() { return &wharf::OrcFormat(); }
const wharf::Format* WharfIpcFormat() { return &wharf::IpcFormat(); }
const wharf::Format* WharfIpcStreamFormat() { return &wharf::IpcStreamFormat(); }
}
#pragma GCC visibility pop
