#pragma once

#include <optional>
#include <string>
#include <vector>

#include "connectors/storage/storage.h"

namespace wharf {

constexpr const char* kIntentName = "_wharf-intent";

/// What a run is about to do to a folder. Once it is recorded there, the change counts as made:
/// each step can be repeated, and whoever holds the folder's lock next completes it.
///
/// All paths are relative to the folder.
struct Intent {
  /// A staged file and where it goes, in place of any file there. It need not be data: a hidden
  /// one, such as the position of an incremental export, is published with the rows in this way.
  struct Addition {
    std::string staged;
    std::string path;
  };

  /// The folder that holds the staged files.
  std::string workspace;
  /// For an append: stands for its source and its count of rows, by which a rerun is first known.
  std::string origin;
  std::vector<Addition> additions;
  std::vector<std::string> removals;

  /// The one that is recorded, if any.
  static std::optional<Intent> Read(const Location& folder);

  /// Requires synced files. `Code::kOutcomeUnknown` means that it may have been recorded.
  void Record(const Location& folder) const;
  /// Adds, then removes, then drops the record. Looks at no stop request.
  void Complete(const Location& folder, const Claim& lock) const;
};

}  // namespace wharf
