#pragma once

#include <functional>
#include <map>
#include <string>

#include "connectors/mysql/connection.h"

namespace wharf::mysql {

/// Tells a server's objections to a row from its other errors, and finds the column at fault.
///
/// It never names the row: most messages do not, and the "at row 1" of one from a trigger counts
/// the rows of another statement.
class Refusals {
 public:
  Refusals() = default;
  Refusals(std::span<const TargetColumn> columns,
           const std::map<std::string, std::string>& constrained_columns);

  /// Returns what `statement` does. Throws `RowRefused` if it fails because of a row, or warns.
  uint64_t Check(Connection& connection, const std::function<uint64_t()>& statement) const;

  /// The same, but a warning passes.
  uint64_t CheckErrors(const std::function<uint64_t()>& statement) const;

 private:
  RowRefused Refuse(const std::string& message) const;

  /// Words by which a message points to a column, with its name.
  std::vector<std::pair<std::string, std::string>> clues_;
};

}  // namespace wharf::mysql
