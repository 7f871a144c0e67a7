#pragma once

// How a source of files is divided among the tasks of a cluster.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace wharf {

/// A place in a file from which a scan can start without reading what comes before.
struct Bookmark {
  /// In a unit of the format's own: bytes, row groups or stripes.
  uint64_t offset = 0;
  /// The line or row that is there.
  uint64_t line = 1;
  /// About how much of the file comes before.
  uint64_t bytes = 0;
};

/// The rows of a file between two bookmarks. By default, all of them.
struct Stretch {
  std::optional<Bookmark> from;
  uint64_t end_offset = UINT64_MAX;

  bool ReachesEnd() const { return end_offset == UINT64_MAX; }
};

/// The rows of one task: some whole files, or a stretch of one.
struct Share {
  struct File {
    std::string name;
    uint64_t size = 0;
    int64_t modified = 0;
  };

  std::vector<File> files;
  Stretch stretch;
};

}  // namespace wharf
