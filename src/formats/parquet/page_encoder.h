#pragma once

#include <arrow/util/compression.h>

#include <memory>
#include <span>

#include "formats/parquet/dictionary.h"
#include "formats/parquet/leaf_values.h"

namespace wharf {

/// Pages as they stand in a file, each with its header.
struct Pages {
  Buffer bytes;
  int32_t count = 0;
  int64_t uncompressed_size = 0;

  void Append(const Pages& more);
};

/// Makes pages of the first version, in the encodings that every reader knows. For one thread.
class PageEncoder {
 public:
  explicit PageEncoder(arrow::Compression::type compression);

  void AppendPlainPage(const parquet::ColumnDescriptor& leaf, const LeafValues& values, Pages& out);
  /// Takes the levels of `values`, and for each value its index in a dictionary of `entries`.
  void AppendIndexPage(const parquet::ColumnDescriptor& leaf, const LeafValues& values,
                       std::span<const uint16_t> indexes, size_t entries, Pages& out);
  void AppendDictionaryPage(const Dictionary& dictionary, Pages& out);

 private:
  enum class Content : uint8_t { kPlain, kIndexes, kDictionary };

  void StartWithLevels(const parquet::ColumnDescriptor& leaf, const LeafValues& values);
  /// Compresses `body` and appends it behind its header.
  void Seal(Content content, size_t entries, std::string_view body, Pages& out);

  std::unique_ptr<arrow::util::Codec> codec_;  ///< Null for none.
  Buffer body_;
  Buffer compressed_;
};

}  // namespace wharf
