#pragma once

#include <functional>

#include "connectors/sql/database.h"

namespace wharf {

/// Delivers rows under savepoints, and leaves out those that the server refuses.
///
/// Rows go in windows that double while all is well. After a refusal the window shrinks to about
/// the distance between refusals, so the extra work follows their number and not the size of the
/// input.
class Isolator {
 public:
  /// Delivers the rows from `begin` up to `end`, or throws `RowRefused`.
  using Send = std::function<void(size_t begin, size_t end)>;
  using Refuse = std::function<void(size_t row, const Refusal&)>;

  explicit Isolator(Database& database) : database_(database) {}

  void Deliver(size_t rows, const Send& send, const Refuse& refuse) {
    Deliver(0, rows, rows, send, refuse);
  }

  /// Runs `action`, and undoes it if it throws `RowRefused`.
  std::optional<RowRefused> Try(const std::function<void()>& action);

 private:
  /// Returns whether a row was refused.
  bool Deliver(size_t begin, size_t end, size_t window, const Send& send, const Refuse& refuse);

  Database& database_;
  bool has_savepoint_ = false;
};

}  // namespace wharf
