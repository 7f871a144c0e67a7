#include "connectors/files/replacement.h"

#include <algorithm>
#include <ranges>
#include <unordered_set>

#include "base/units.h"
#include "types/mapped_scan.h"

namespace wharf {
namespace {

/// Stands in for the files of a partition with a single row, which has only the keys.
class KeysOnly : public Source {
 public:
  /// Thrown by a scan that wants more.
  struct NeedsRows : std::exception {};

  KeysOnly(const FileLayout& table, std::span<const PartitionValue> partitions)
      : keys_(partitions.size()) {
    const FieldType untyped = FieldType::Of(Kind::kUntyped);
    for (const auto& [key, value] : partitions) {
      schema_.push_back({key, table.KeyType(schema_.size())});
      row_.columns.push_back(value ? Column::Repeated(untyped, *value, 1) : Column({}, 1));
    }
    for (const TargetColumn& column : table.file_columns()) {
      if (table.IsKey(column.name)) continue;
      schema_.push_back({column.name, column.type});
      row_.columns.emplace_back(FieldType(), 1);
    }
  }

  const Schema& schema() const override { return schema_; }
  bool HasNames() const override { return true; }
  std::string BaseName() const override { return ""; }
  std::vector<std::string> Notes() const override { return {}; }
  std::optional<uint64_t> Bytes() const override { return std::nullopt; }
  std::optional<uint64_t> RowCount() const override { return 1; }
  bool Covers(const std::string& /*path*/) const override { return false; }

  std::unique_ptr<Scan> OpenScan(const ScanOptions& options) const override {
    if (std::ranges::contains(options.wanted | std::views::drop(keys_), true)) throw NeedsRows();
    return ScanOf(row_);
  }

 private:
  size_t keys_;
  Schema schema_;
  Batch row_ = {.rows = 1};
};

}  // namespace

bool Replacement::RemovesAll() const {
  return request_.mode != Mode::kAppend && !IsScoped() &&
         (request_.mode == Mode::kRecreate || request_.all_partitions || table_.keys().empty());
}

std::vector<std::string> Replacement::Removals(std::span<const OldFile> files,
                                               const std::set<std::string>& written) {
  const auto goes = [&](const OldFile& file) {
    if (!file.IsOf(table_.format().name))
      return request_.mode == Mode::kRecreate && file.HasPartName() && file.IsInPartitionsOnly();
    if (IsScoped()) return IsInScope(file);
    return RemovesAll() || written.contains(table_.PartitionOf(file.listed.partitions));
  };
  std::vector<std::string> removals;
  for (const OldFile& file : files) {
    if (request_.mode != Mode::kAppend && goes(file)) removals.push_back(file.path);
  }
  return removals;
}

std::optional<bool> Replacement::Covers(std::span<const PartitionValue> partition) {
  if (needs_rows_) return std::nullopt;
  std::string name;
  for (const auto& [key, value] : partition) AppendPartitionName(key, value, name);
  if (const auto known = covered_.find(name); known != covered_.end()) return known->second;
  try {
    const bool is_covered = spec_.overlap(KeysOnly(table_, partition)) == Overlap::kAll;
    return covered_[name] = is_covered;
  } catch (const KeysOnly::NeedsRows&) {
    needs_rows_ = true;
    return std::nullopt;
  }
}

std::string Replacement::Effect() const {
  if (request_.mode == Mode::kAppend) return "new files are added to those that are there";
  if (IsScoped()) return "the old files whose rows are all in scope are replaced";
  if (RemovesAll()) return "all old files are replaced";
  return "the partitions that get rows are replaced, and the others kept";
}

bool Replacement::IsInScope(const OldFile& file) {
  if (const std::optional<bool> is_covered = Covers(file.listed.partitions)) return *is_covered;
  const std::pair version(file.path, file.listed.entry.modified);
  if (const auto known = in_scope_.find(version); known != in_scope_.end()) return known->second;
  const std::unique_ptr<Source> rows = table_.RowsOf(file.listed);
  const Overlap overlap = rows->schema().empty() ? Overlap::kAll : spec_.overlap(*rows);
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
      parts[by_partition ? table_.PartitionOf(file.listed.partitions) : file.path] |= goes;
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
