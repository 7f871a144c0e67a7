#include "connectors/files/file_layout.h"

#include <algorithm>

#include "base/strings.h"

namespace wharf {

bool FileLayout::IsKey(const std::string& name) const {
  return std::ranges::contains(keys_, FoldCase(name), FoldCase);
}

std::vector<Column> FileLayout::FileValues(std::span<const Column> columns) const {
  std::vector<Column> values;
  values.reserve(file_sources_.size());
  for (const std::optional<size_t>& source : file_sources_) {
    values.push_back(source ? columns[*source]
                            : Column::AllNull(file_columns_[values.size()].type, columns[0].size));
  }
  return values;
}

std::vector<Column> FileLayout::KeyValues(std::span<const Column> columns) const {
  std::vector<Column> values;
  values.reserve(key_sources_.size());
  for (const size_t source : key_sources_) values.push_back(columns[source]);
  return values;
}

bool FileLayout::HasKeys(std::span<const PartitionValue> folders) const {
  return std::ranges::equal(folders, keys_, [](const PartitionValue& folder, const auto& key) {
    return FoldCase(folder.key) == FoldCase(key);
  });
}

std::string FileLayout::PartitionOf(std::span<const PartitionValue> folders) const {
  if (!HasKeys(folders)) return "";
  std::string path;
  for (size_t i = 0; i < keys_.size(); ++i) AppendPartitionName(keys_[i], folders[i].value, path);
  return Canonical(path);
}

}  // namespace wharf
