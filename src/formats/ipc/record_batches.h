#pragma once

#include <arrow/ipc/reader.h>

#include <memory>
#include <vector>

#include "formats/format.h"

namespace wharf {

/// The record batches of an Arrow file or stream, in order. A batch is read whole.
class RecordBatches {
 public:
  /// Reads the fields that are `included`, or all if that is empty.
  RecordBatches(std::shared_ptr<Input> input, std::vector<int> included);

  std::shared_ptr<arrow::Schema> schema() const;
  /// How much of the file has been read, roughly.
  uint64_t position() const;

  /// Null at the end. The arrays are safe to read, though a value may lie outside its type.
  std::shared_ptr<arrow::RecordBatch> Next();

 private:
  std::shared_ptr<arrow::io::RandomAccessFile> bytes_;
  std::shared_ptr<arrow::ipc::RecordBatchFileReader> file_;
  std::shared_ptr<arrow::ipc::RecordBatchStreamReader> stream_;  ///< Where `file_` is null.
  int next_ = 0;
};

}  // namespace wharf
