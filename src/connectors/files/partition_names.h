#pragma once

// Hive's `key=value` folders.

#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "types/batch.h"
#include "types/findings.h"

namespace wharf {

/// The value that stands for NULL.
constexpr std::string_view kNullPartition = "__HIVE_DEFAULT_PARTITION__";

struct PartitionValue {
  std::string key;
  std::optional<std::string> value;

  bool operator==(const PartitionValue&) const = default;

  /// Nothing if a folder of this name is not a partition.
  static std::optional<PartitionValue> Parse(std::string_view name);
};

/// Those of the folders in a relative path that are partitions.
std::vector<PartitionValue> PartitionsIn(std::string_view folders);

/// Untyped text, with a row for each partition and a column for each of its `keys`.
Batch ValuesOf(std::span<const std::vector<PartitionValue>> partitions, size_t keys);

/// Whether no type but text holds all these values of one key, and keeps them apart.
bool AreOnlyText(const std::set<std::string>& values);

/// Appends "key=value/", escaped so that `Parse` gives both back.
void AppendPartitionName(std::string_view key, std::optional<std::string_view> value,
                         std::string& path);

/// Finds the values that would make a folder's name too long.
ValueCheck PartitionNameCheck(const std::string& key);

}  // namespace wharf
