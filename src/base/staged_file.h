#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "base/file.h"

namespace wharf {

/// A file that is written beside its path and appears there whole or not at all.
///
/// The hidden copy is locked while its writer lives. That is how the next writer of the same path
/// tells the leftovers of a dead process, which it removes, from the work of a live one.
class StagedFile {
 public:
  /// Makes missing folders. A symbolic link at `path` is followed, and stays a link.
  explicit StagedFile(const std::string& path);
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  /// Removes the copy unless it was published.
  ~StagedFile();

  void Write(std::string_view bytes);
  /// Where the hidden copy is.
  std::string aside() const { return aside_; }

  /// Syncs and renames. Without `replace`, a file that is at the path by now is an error.
  void Publish(bool replace);

 private:
  std::filesystem::path path_;
  std::filesystem::path aside_;
  File file_;
};

}  // namespace wharf
