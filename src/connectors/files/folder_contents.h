#pragma once

#include <optional>

#include "connectors/files/intent.h"
#include "connectors/files/listing.h"

namespace wharf {

/// A data file that a target folder holds.
struct OldFile {
  ListedFile listed;
  /// Relative to the folder.
  std::string path;
  /// As `--to-format` calls it; empty for text whose name does not say which kind.
  std::string format;

  bool IsOf(std::string_view target_format) const;
  /// Whether each folder that it is in is a partition.
  bool IsInPartitionsOnly() const;
  /// Whether it is named as Hive, Spark and Wharf name the files of a table.
  bool HasPartName() const;
};

/// The data files of a target folder, as they will be once its `pending` intent is complete. Files
/// that no format claims, such as a README, are not among them.
std::vector<OldFile> ListOldFiles(const Location& folder, const std::optional<Intent>& pending,
                                  size_t threads);

}  // namespace wharf
