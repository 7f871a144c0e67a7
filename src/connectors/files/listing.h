#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_set>
#include <vector>

#include "connectors/files/partition_names.h"
#include "connectors/storage/storage.h"
#include "engine/request.h"

namespace wharf {

struct ListedFile {
  InputFile input;
  Entry entry;
  /// From the folders below the one that was named.
  std::vector<PartitionValue> partitions;
};

/// The data files that a path, glob, folder or "-" stands for.
class Listing {
 public:
  enum class Depth : uint8_t { kAny, kTop };

  /// Folders that `partition` rules out are not looked into.
  Listing(const Location& location, std::vector<ColumnSetting> partition, size_t threads,
          Depth depth = Depth::kAny);

  /// In the order of their names, with numbers by value.
  const std::vector<ListedFile>& files() const { return files_; }
  /// The file's name without its extension, or the folder's. Empty for a pipe.
  const std::string& base_name() const { return base_name_; }
  /// The folders, of those listed and those they are partitions of, in which files are being
  /// published or a dead run left off doing so.
  const std::vector<std::string>& unsettled() const { return unsettled_; }
  /// The values that were seen of each partition key, in folders that were ruled out too.
  const std::map<std::string, std::set<std::string>>& key_values() const { return key_values_; }

  /// The folders that `Depth::kTop` kept it out of.
  const std::vector<std::string>& passed_over() const { return passed_over_; }

  /// Whether `path` is one of the files, or would be once it exists. With a final slash: whether
  /// that holds for any path in the folder.
  bool Covers(const std::string& path) const;

 private:
  /// A folder to look into.
  struct Visit {
    std::string path;
    std::string resolved;
    /// What the names at each level below must match. Past these, all do.
    std::span<const std::string> patterns;
    std::vector<PartitionValue> partitions;
  };
  /// The paths that start with `resolved`, and go on as the patterns say.
  struct Reach {
    std::string resolved;
    std::vector<std::string> patterns;
  };

  void Walk(const std::string& root, std::span<const std::vector<std::string>> choices);
  void LookInto(std::vector<Visit> level);
  void Add(const Visit& folder, const Entry& entry, std::vector<Visit>& next_level);
  bool IsRuledOut(const PartitionValue& folder) const;
  bool HasAllKeys(std::span<const PartitionValue> partitions) const;

  std::shared_ptr<Storage> storage_;
  std::vector<ColumnSetting> partition_;
  size_t threads_;
  Depth depth_;
  std::string scheme_;
  std::string base_name_;
  std::vector<ListedFile> files_;
  std::vector<std::string> unsettled_;
  std::vector<std::string> passed_over_;
  std::map<std::string, std::set<std::string>> key_values_;
  std::vector<Reach> reaches_;
  std::unordered_set<std::string> visited_;
  std::vector<Visit> links_;
};

/// Gives a run that is publishing there a moment to finish, and then throws `Code::kUnavailable`.
Listing ListSettled(const Location& location, const std::vector<ColumnSetting>& partition,
                    std::chrono::milliseconds patience, size_t threads,
                    Listing::Depth depth = Listing::Depth::kAny);

}  // namespace wharf
