#pragma once

#include <string>
#include <vector>

namespace wharf::hive {

/// What an intent says beyond its files. It holds names and no SQL, since whoever completes it runs
/// it with rights of their own.
struct Steps {
  /// A table that gets the files, and then the target's name. Empty if they go to the target.
  std::string draft;
  /// What the old table is called between giving way to the draft and being dropped.
  std::string retired;
  /// Partitions, as the names of their folders.
  std::vector<std::string> added;
  std::vector<std::string> dropped;
  /// Those whose statistics no longer hold. An empty name is the table.
  std::vector<std::string> changed;

  /// Throws for what `ToLines` would not have written.
  static Steps Parse(const std::vector<std::string>& lines);
  std::vector<std::string> ToLines() const;
};

constexpr std::string_view kDraftPrefix = "wharf_new_";
constexpr std::string_view kRetiredPrefix = "wharf_old_";

}  // namespace wharf::hive
