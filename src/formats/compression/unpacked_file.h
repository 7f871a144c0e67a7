#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <string>

#include "formats/compression/decoder.h"

namespace wharf {

/// The content of a compressed file, or of a member of an archive.
class UnpackedFile {
 public:
  using OpenDecoder = std::function<std::unique_ptr<Decoder>()>;

  UnpackedFile(std::string name, OpenDecoder open);
  /// For gzip, zstd and bzip2.
  static UnpackedFile Of(const InputFile& file, Compression compression);

  /// To be read from start to end: a step back of more than a few bytes starts the work again. Once
  /// a reader is well into it, a thread unpacks ahead of that reader.
  const InputFile& stream() const { return stream_; }

  /// To be read in any order. It is unpacked now, into a temporary file.
  InputFile Stored() const;

  /// Makes the batches of a reader of this file count their `source_bytes` in packed bytes.
  std::unique_ptr<FileReader> CountingPackedBytes(std::unique_ptr<FileReader> reader) const;

 private:
  /// Packed bytes for each unpacked one, as last seen.
  std::shared_ptr<std::atomic<double>> ratio_ = std::make_shared<std::atomic<double>>(1);
  InputFile stream_;
};

}  // namespace wharf
