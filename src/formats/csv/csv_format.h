#pragma once

#include "formats/format.h"

namespace wharf {

/// Delimited text with RFC 4180 quoting.
class CsvFormat : public Format {
 public:
  /// Files are written with `delimiter`. In reading it only settles ties.
  explicit CsvFormat(char delimiter) : delimiter_(delimiter) {}

  std::unique_ptr<FileReader> Open(InputFile file, const ReadOptions& options) const override;

  bool WritesDigits() const override { return true; }
  TargetColumn ColumnFor(const Field& field, const WriteOptions& options) const override;
  void CheckOptions(const WriteOptions& options) const override;
  std::unique_ptr<FileWriter> Create(Output output, std::span<const TargetColumn> columns,
                                     const WriteOptions& options,
                                     size_t buffer_bytes) const override;

 private:
  char delimiter_;
};

}  // namespace wharf
