#pragma once

// The frame of an object container file: a header, then blocks that each end in its sync marker.

#include <string>

#include "formats/avro/codecs.h"
#include "formats/file_window.h"

namespace wharf::avro {

constexpr size_t kSyncBytes = 16;

struct Header {
  std::string schema;
  Codec codec = Codec::kNull;
  std::string sync;
  uint64_t size = 0;

  static Header Read(FileWindow& file);
  void AppendTo(Buffer& out, bool for_hive) const;
};

struct Block {
  uint64_t rows;
  uint64_t offset;  ///< Of its data.
  uint64_t size;

  /// Reads the counts at `offset`, with up to `ahead` bytes of the file.
  static Block Read(FileWindow& file, uint64_t offset, size_t ahead);
  uint64_t End() const { return offset + size + kSyncBytes; }
};

void AppendLong(int64_t value, Buffer& out);
void AppendBytes(std::string_view bytes, Buffer& out);

}  // namespace wharf::avro
