#pragma once

#include <map>
#include <set>

#include "connectors/files/folder_table.h"

namespace wharf {

/// Decides which old files of a folder a run removes.
class Replacement {
 public:
  Replacement(const FolderTable& table, const LoadSpec& spec, const ExportRequest& request)
      : table_(table), spec_(spec), request_(request) {}

  /// Whether that depends on the rows in them.
  bool IsScoped() const { return request_.mode == Mode::kOverwrite && spec_.overlap; }

  /// The paths to remove where the partitions `written` get rows. Throws for a file that is partly
  /// in scope.
  std::vector<std::string> Removals(std::span<const OldFile> files,
                                    const std::set<std::string>& written);

  /// For the summary: what is replaced and what is kept.
  std::vector<std::string> Notes(std::span<const OldFile> files,
                                 std::span<const std::string> removals) const;

 private:
  bool IsInScope(const OldFile& file);

  const FolderTable& table_;
  const LoadSpec& spec_;
  const ExportRequest& request_;
  /// By path and time of change. The plan looks at each file, and the commit only at new ones.
  std::map<std::pair<std::string, std::chrono::nanoseconds>, bool> in_scope_;
  /// The scope is about more than the partition keys.
  bool needs_rows_ = false;
};

}  // namespace wharf
