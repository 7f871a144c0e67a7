#pragma once

#include <filesystem>

#include "base/file.h"

namespace wharf {

/// A new folder that only this user can enter, for other programs to work in. It goes with this
/// object, or if the process is killed, when the next one is made beside it.
class PrivateFolder {
 public:
  /// In `parent`, or else under TMPDIR.
  explicit PrivateFolder(const std::filesystem::path& parent = {});
  PrivateFolder(const PrivateFolder&) = delete;
  PrivateFolder& operator=(const PrivateFolder&) = delete;
  ~PrivateFolder();

  /// Absolute.
  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  /// Locked while it is in use.
  File handle_;
};

}  // namespace wharf
