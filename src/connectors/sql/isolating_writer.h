#pragma once

#include <memory>
#include <vector>

#include "connectors/sql/database.h"

namespace wharf {

/// Sends rows under savepoints, and leaves out those that the server refuses.
///
/// Rows go in windows that double while all is well. After a refusal the window shrinks to about
/// the distance between refusals, so the extra work follows their number and not the size of the
/// input.
class IsolatingWriter {
 public:
  /// Holds up to `group_bytes` of parts back, to spend fewer round trips on them.
  IsolatingWriter(Database& database, BulkWriter& writer, size_t group_bytes)
      : database_(database), writer_(writer), group_bytes_(group_bytes) {}

  void Add(std::shared_ptr<const Part> part, RefusalHandler on_refusal);
  /// Sends what is held back.
  void Flush();

  uint64_t stored() const { return stored_; }
  uint64_t refused() const { return refused_; }

 private:
  struct Held {
    size_t first_row;
    std::shared_ptr<const Part> part;
    RefusalHandler on_refusal;
  };

  // Rows are numbered through all held parts.
  void Deliver(size_t begin, size_t end, size_t window);
  std::optional<RowRefused> Try(size_t begin, size_t end);
  std::vector<Held>::iterator HolderOf(size_t row);

  Database& database_;
  BulkWriter& writer_;
  size_t group_bytes_;
  std::vector<Held> held_;
  size_t held_rows_ = 0;
  size_t held_bytes_ = 0;
  bool has_savepoint_ = false;
  uint64_t stored_ = 0;
  uint64_t refused_ = 0;
};

}  // namespace wharf
