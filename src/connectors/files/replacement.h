#pragma once

#include <map>
#include <set>

#include "connectors/files/file_layout.h"
#include "engine/sink.h"

namespace wharf {

/// Decides which old files of a folder a run removes.
class Replacement {
 public:
  Replacement(const FileLayout& table, const LoadSpec& spec, const ExportRequest& request)
      : table_(table), spec_(spec), request_(request) {}

  /// Whether that depends on the rows in them.
  bool IsScoped() const { return request_.mode == Mode::kOverwrite && spec_.overlap; }

  /// Whether every old file goes, whichever partitions get rows.
  bool RemovesAll() const;

  /// The paths to remove where the partitions `written` get rows. Throws for a file that is partly
  /// in scope.
  std::vector<std::string> Removals(std::span<const OldFile> files,
                                    const std::set<std::string>& written);

  /// Requires a scope. Whether it holds all rows of a partition, where the keys alone tell.
  std::optional<bool> Covers(std::span<const PartitionValue> partition);
  /// How the plan says what happens to old files.
  std::string Effect() const;

  /// For the summary: what is replaced and what is kept.
  std::vector<std::string> Notes(std::span<const OldFile> files,
                                 std::span<const std::string> removals) const;

 private:
  bool IsInScope(const OldFile& file);

  const FileLayout& table_;
  const LoadSpec& spec_;
  const ExportRequest& request_;
  /// By path and time of change. The plan looks at each file, and the commit only at new ones.
  std::map<std::pair<std::string, std::chrono::nanoseconds>, bool> in_scope_;
  /// By the name of the partition.
  std::map<std::string, bool> covered_;
  /// The scope is about more than the partition keys.
  bool needs_rows_ = false;
};

}  // namespace wharf
