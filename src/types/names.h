#pragma once

#include <optional>
#include <span>
#include <string>
#include <unordered_map>

#include "types/field_type.h"

namespace wharf {

/// Names the blank fields `column_3` and the repeated ones `name_2`. Refuses too many columns.
void MakeNamesUnique(Schema& schema, const std::string& source);

/// Finds columns by name: exactly, else ignoring case.
class NameIndex {
 public:
  NameIndex() = default;
  template <typename Columns>
  explicit NameIndex(const Columns& columns) {
    for (const auto& column : columns) Add(column.name);
  }

  /// The name takes the next position.
  void Add(const std::string& name);
  std::optional<size_t> FindExactly(const std::string& name) const;
  /// Throws if `name` matches none exactly and several when case is ignored.
  std::optional<size_t> Find(const std::string& name) const;

  std::span<const std::string> names() const { return names_; }

 private:
  std::vector<std::string> names_;
  std::unordered_map<std::string, size_t> exact_;
  std::unordered_multimap<std::string, size_t> folded_;
};

}  // namespace wharf
