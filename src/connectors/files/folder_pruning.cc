#include "connectors/files/folder_pruning.h"

#include <algorithm>
#include <atomic>
#include <map>

#include "base/cancel.h"
#include "connectors/files/file_table.h"
#include "engine/pipeline.h"
#include "engine/pruning.h"

namespace wharf {
namespace {

constexpr size_t kMostExamined = 8;

bool SomeOverrideFolders(std::span<const ListedFile* const> files, const ReadOptions& options,
                         size_t at_once) {
  const size_t count = std::min(files.size(), kMostExamined);
  std::atomic<bool> found = false;
  ForEachInParallel(count, at_once, [&](size_t i) {
    const ListedFile& file = *files[i * (files.size() - 1) / std::max<size_t>(count - 1, 1)];
    try {
      if (FileTable({file}, options, 1).OverridesFolders()) found = true;
    } catch (const Error& error) {
      // A damaged file is no obstacle to a run that does not need it.
      if (error.code() == Code::kUnavailable) throw;
      ThrowIfStopRequested();
    }
  });
  return found;
}

}  // namespace

std::vector<ListedFile> PruneByFolders(const std::vector<ListedFile>& files,
                                       const ExportRequest& request, size_t at_once) {
  const std::vector<PartitionValue>& layout = files.front().partitions;
  const auto has_layout = [&](const ListedFile& file) {
    return std::ranges::equal(file.partitions, layout, {}, &PartitionValue::key,
                              &PartitionValue::key);
  };
  if (layout.empty() || !std::ranges::all_of(files, has_layout)) return files;

  Schema keys;
  for (const PartitionValue& partition : layout)
    keys.push_back({partition.key, FieldType::Of(Kind::kUntyped)});
  std::map<std::string, size_t> rows;
  std::vector<std::vector<PartitionValue>> folders;
  for (const ListedFile& file : files) {
    if (rows.emplace(FolderOf(file.input.name), folders.size()).second)
      folders.push_back(file.partitions);
  }
  const std::vector<bool> wanted = WantedPartitions(request, keys, ValuesOf(folders, keys.size()));
  std::vector<ListedFile> kept;
  std::vector<const ListedFile*> left_out;
  for (const ListedFile& file : files) {
    if (wanted[rows[FolderOf(file.input.name)]]) {
      kept.push_back(file);
    } else if (file.entry.size > 0) {
      left_out.push_back(&file);
    }
  }
  if (SomeOverrideFolders(left_out, request.read, at_once)) return files;
  const auto has_rows = [](const ListedFile& file) { return file.entry.size > 0; };
  if (!std::ranges::any_of(kept, has_rows)) {
    const auto sample = std::ranges::find_if(files, has_rows);
    kept = {sample == files.end() ? files.front() : *sample};
  }
  return kept;
}

}  // namespace wharf
