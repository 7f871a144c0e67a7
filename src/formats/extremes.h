#pragma once

#include <string>
#include <utility>
#include <variant>

#include "types/column.h"

namespace wharf {

/// The least and the greatest of some values, by which a reader can pass over a part of a file.
class Extremes {
 public:
  Extremes() = default;
  /// Requires a column without NULLs, with ticks in place of times.
  explicit Extremes(const Column& values);

  void Add(const Extremes& other);

  /// `T` is Int128, double or std::string. Null if the values are not of that kind, if there are
  /// none, or if one is NaN or a bound is too long to be worth storing.
  template <typename T>
  const std::pair<T, T>* Of() const {
    return std::get_if<std::pair<T, T>>(&range_);
  }

 private:
  struct Unknown {};

  std::variant<std::monostate, Unknown, std::pair<Int128, Int128>, std::pair<double, double>,
               std::pair<std::string, std::string>>
      range_;
};

}  // namespace wharf
