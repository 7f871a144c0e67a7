#pragma once

#include "base/file.h"
#include "connectors/storage/storage.h"

namespace wharf::powerbi {

/// The body of one request, within a spool.
struct BatchExtent {
  uint64_t offset = 0;
  uint64_t size = 0;
  uint64_t rows = 0;
};

/// Gathers rows into the bodies of requests, in a temporary file.
class BatchSpool {
 public:
  /// `rows` are JSON objects.
  void Add(const Column& rows);
  void Finish() { EndBatch(); }

  const std::vector<BatchExtent>& batches() const { return batches_; }
  uint64_t rows() const { return rows_; }
  /// The same for the same rows in the same order.
  uint64_t hash() const { return hash_; }
  void CopyTo(const Location& place) const;

 private:
  void EndBatch();

  File file_ = File::Temporary();
  Buffer body_;
  BatchExtent open_;
  std::vector<BatchExtent> batches_;
  uint64_t rows_ = 0;
  uint64_t hash_ = 0;
};

}  // namespace wharf::powerbi
