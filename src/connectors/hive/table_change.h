#pragma once

#include "connectors/files/publisher.h"
#include "connectors/files/replacement.h"
#include "connectors/hive/steps.h"
#include "connectors/hive/table_layout.h"

namespace wharf::hive {

/// What a run does to the files and partitions that a table has.
struct TableChange {
  Publisher::Change files;
  /// All but `added`, which is every folder that gets a file and is not in `files.folders`.
  Steps steps;
};

/// Every file in a table's folder that a server would read, registered or not.
std::vector<OldFile> ListTableFiles(const Location& folder, const std::string& format,
                                    size_t threads);

/// Plans the files of the canonical partitions `written` into `table`, whose folder holds `files`.
/// Throws if that would hide rows, or bring to light files that are not the table's.
TableChange PlanChange(Session& session, const Definition& table, const TableLayout& layout,
                       Replacement& replacement, std::vector<OldFile> files,
                       const std::set<std::string>& written);

}  // namespace wharf::hive
