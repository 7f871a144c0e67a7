#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "types/column.h"

namespace wharf {

/// A condition in SQL over the values of one row.
class SqlCondition {
 public:
  struct Spec {
    std::string sql;
    /// At least one.
    Schema columns;
    std::string time_zone;
    /// What the condition takes for the current time, in seconds since 1970.
    int64_t now;
  };

  /// Throws `Code::kUsage` if it is not a condition over these columns.
  static std::unique_ptr<SqlCondition> Compile(const Spec& spec);

  virtual ~SqlCondition() = default;
  /// The types in which it takes the columns.
  virtual const Schema& columns() const = 0;
  /// The rows for which it holds, in order. Thread-safe. One `seed` gives the same random numbers.
  virtual std::vector<uint32_t> Select(std::span<const Column> values, uint32_t seed) const = 0;
};

/// The words and quoted names of `sql`, some of which may be columns.
std::vector<std::string> NamesIn(std::string_view sql);

/// Conditions that all hold wherever `sql` does: its parts between ANDs, or else itself.
std::vector<std::string> Conjuncts(std::string_view sql);

}  // namespace wharf
