#pragma once

#include "formats/format.h"

namespace wharf {

class ParquetFormat : public Format {
 public:
  std::unique_ptr<FileReader> Open(InputFile file, const ReadOptions& options) const override;

  bool WritesDigits() const override { return false; }
  TargetColumn ColumnFor(const Field& field, const WriteOptions& options) const override;
  void CheckOptions(const WriteOptions& options) const override;
  std::unique_ptr<FileWriter> Create(Output output, std::span<const TargetColumn> columns,
                                     const WriteOptions& options,
                                     size_t buffer_bytes) const override;
};

}  // namespace wharf
