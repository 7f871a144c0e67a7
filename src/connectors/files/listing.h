#pragma once

#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "formats/format.h"

namespace wharf {

/// One `key=value` folder.
struct PartitionValue {
  std::string key;
  std::optional<std::string> value;
};

struct ListedFile {
  InputFile input;
  /// Unknown for a pipe.
  std::optional<uint64_t> bytes;
  /// From the folders below the one that was named.
  std::vector<PartitionValue> partitions;
};

/// The data files that a path, glob, folder or "-" stands for.
class Listing {
 public:
  /// Throws if there are none. Files come in the order of their names, with numbers by value.
  explicit Listing(const std::string& location);

  const std::vector<ListedFile>& files() const { return files_; }
  /// The file's name without its extension, or the folder's. Empty for a pipe.
  const std::string& base_name() const { return base_name_; }
  /// Whether `path` is one of the files, or would be once it exists.
  bool Covers(const std::string& path) const;

 private:
  void Add(const std::string& path, int depth);
  void AddFolder(const std::string& path, int depth);
  void AddGlob(const std::string& pattern);

  std::string root_;  ///< Partitions are the folders below it.
  std::string pattern_;
  std::string base_name_;
  std::vector<ListedFile> files_;
  std::vector<std::string> folders_;        ///< Those that were named, matched or linked to.
  std::unordered_set<std::string> listed_;  ///< Every folder that has been read.
};

}  // namespace wharf
