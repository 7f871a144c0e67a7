#include "connectors/files/replacement.h"

#include <algorithm>
#include <unordered_set>

#include "base/units.h"
#include "connectors/files/file_table.h"

namespace wharf {

std::vector<std::string> Replacement::Removals(std::span<const OldFile> files,
                                               const std::set<std::string>& written) {
  const auto goes = [&](const OldFile& file) {
    if (!file.IsOf(table_.format().name))
      return request_.mode == Mode::kRecreate && file.HasPartName() && file.IsInPartitionsOnly();
    if (IsScoped()) return IsInScope(file);
    return request_.mode == Mode::kRecreate || request_.all_partitions || table_.keys().empty() ||
           written.contains(table_.PartitionOf(file));
  };
  std::vector<std::string> removals;
  for (const OldFile& file : files) {
    if (request_.mode != Mode::kAppend && goes(file)) removals.push_back(file.path);
  }
  return removals;
}

bool Replacement::IsInScope(const OldFile& file) {
  const std::pair version(file.path, file.listed.entry.modified);
  if (const auto known = in_scope_.find(version); known != in_scope_.end()) return known->second;
  // The engine would take a schema that is outgrown for its own source's.
  ReadOptions options = table_.format().read_back;
  options.surveys_structure = true;
  const FileTable rows({file.listed}, options, 1);
  const Overlap overlap = rows.schema().empty() ? Overlap::kAll : spec_.overlap(rows);
  if (overlap == Overlap::kSome) {
    throw Error(
        Code::kRefused,
        "has rows both inside and outside what is to be replaced, and a file is removed whole")
        .At({file.listed.input.name})
        .Hint("replace whole partitions, or recreate the folder partitioned by that column");
  }
  return in_scope_[version] = overlap == Overlap::kAll;
}

std::vector<std::string> Replacement::Notes(std::span<const OldFile> files,
                                            std::span<const std::string> removals) const {
  if (request_.mode == Mode::kAppend) return {};
  const std::unordered_set<std::string> removed(removals.begin(), removals.end());
  // For each partition, or each file where there are none: whether some of it goes.
  std::map<std::string, bool> parts;
  const bool by_partition = !table_.keys().empty() && request_.mode == Mode::kOverwrite;
  size_t foreign = 0;
  for (const OldFile& file : files) {
    const bool goes = removed.contains(file.path);
    if (goes || file.IsOf(table_.format().name)) {
      parts[by_partition ? table_.PartitionOf(file) : file.path] |= goes;
    } else {
      ++foreign;
    }
  }
  std::vector<std::string> notes;
  const size_t replaced = std::ranges::count(parts, true, &decltype(parts)::value_type::second);
  if (!parts.empty()) {
    notes.push_back(fmt::format("replaced {} and kept {}",
                                Counted(replaced, by_partition ? "partition" : "file"),
                                FormatCount(parts.size() - replaced)));
  }
  if (foreign > 0)
    notes.push_back(fmt::format("left {} of another format in place", Counted(foreign, "file")));
  return notes;
}

}  // namespace wharf
