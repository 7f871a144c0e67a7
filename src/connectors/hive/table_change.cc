#include "connectors/hive/table_change.h"

#include <algorithm>
#include <ranges>

#include "base/strings.h"
#include "connectors/hive/file_format.h"

namespace wharf::hive {
namespace {

class PartitionPlanner {
 public:
  PartitionPlanner(Session& session, const Definition& table, const TableLayout& layout,
                   Replacement& replacement, const std::set<std::string>& written)
      : session_(session),
        catalog_(session),
        table_(table),
        layout_(layout),
        replacement_(replacement),
        written_(written) {}

  TableChange Plan(std::vector<OldFile> files) {
    for (const OldFile& file : files) has_files_.insert(FolderOf(file.path));
    SortPartitions();
    FindFolders();
    RefuseRepairOfOthers(files);
    // A folder that is not registered holds none of the table's rows, until it is written.
    std::erase_if(files, [&](const OldFile& file) {
      return !registered_.contains(PartitionOf(file)) && !written_.contains(PartitionOf(file));
    });
    std::vector<std::string>& removals = change_.files.removals;
    removals = replacement_.Removals(files, written_);
    const std::set<std::string> removed(removals.begin(), removals.end());
    std::map<std::string, bool> keeps_files;
    for (const OldFile& file : files) {
      const bool stays = !removed.contains(file.path);
      keeps_files[PartitionOf(file)] |= stays;
      if (stays && !registered_.contains(PartitionOf(file))) throw Stray(file);
    }
    for (const Partition& partition : touched_) {
      const std::string name = layout_.PartitionOf(partition);
      if (!written_.contains(name) && !keeps_files.try_emplace(name, true).first->second) {
        std::erase(change_.steps.changed, FolderName(partition));
        change_.steps.dropped.push_back(FolderName(partition));
      }
    }
    change_.files.notes = replacement_.Notes(files, removals);
    return std::move(change_);
  }

 private:
  std::string PartitionOf(const OldFile& file) {
    const auto [known, is_new] = canonical_.try_emplace(FolderOf(file.path));
    if (is_new) known->second = layout_.PartitionOf(file.listed.partitions);
    return known->second;
  }

  /// Finds those that go whole, and those whose files matter.
  void SortPartitions() {
    for (Partition& partition : catalog_.Partitions(table_)) {
      const std::string name = layout_.PartitionOf(partition);
      registered_.insert(name);
      const std::optional<bool> goes =
          replacement_.IsScoped() ? replacement_.Covers(partition) : replacement_.RemovesAll();
      if (written_.contains(name) || !goes) {
        touched_.push_back(std::move(partition));
      } else if (*goes) {
        change_.steps.dropped.push_back(FolderName(partition));
      }
    }
  }

  void FindFolders() {
    const std::string root = AsFolder(table_.location);
    const auto described = catalog_.Describe(table_, touched_);
    for (const auto& [partition, definition] : std::views::zip(touched_, described)) {
      const std::string usual = FolderName(partition);
      const auto refuse = [&](std::string_view fault) {
        return Error(Code::kRefused, "the partition {} of {} {}", usual.substr(0, usual.size() - 1),
                     catalog_.NameOf(table_.name), fault)
            .Hint("drop the partition first, or export to a table of its own");
      };
      if (!definition && !has_files_.contains(usual))
        throw refuse("is in a folder that the server does not tell");
      if (definition && !SharesFormat(*definition, table_))
        throw refuse("has another format than the table");
      const std::string location = definition ? AsFolder(definition->location) : root + usual;
      const std::string folder = location.starts_with(root) ? location.substr(root.size()) : "";
      if (layout_.PartitionOf(PartitionsIn(folder)) != layout_.PartitionOf(partition))
        throw refuse(fmt::format("is in {}, and not in the table's own folder for it", location));
      change_.files.folders[layout_.PartitionOf(partition)] = folder;
      if (definition && definition->TrustsStatistics()) change_.steps.changed.push_back(usual);
    }
  }

  /// The only way in which Hive adds a partition for NULL also adds every other folder.
  void RefuseRepairOfOthers(std::span<const OldFile> files) {
    const auto needs_repair = [&](const std::string& name) {
      return name.contains(kNullPartition) && !registered_.contains(name);
    };
    if (session_.IsSpark() || std::ranges::none_of(written_, needs_repair)) return;
    for (const OldFile& file : files) {
      const std::string name = PartitionOf(file);
      if (!name.empty() && !registered_.contains(name) && !written_.contains(name))
        throw Stray(file);
    }
  }

  Error Stray(const OldFile& file) const {
    return Error(Code::kRefused,
                 "{} is in no partition of {}, and this export would make it part of one",
                 file.listed.input.name, catalog_.NameOf(table_.name))
        .Hint("remove it, or add its partition first");
  }

  Session& session_;
  Catalog catalog_;
  const Definition& table_;
  const TableLayout& layout_;
  Replacement& replacement_;
  const std::set<std::string>& written_;
  std::set<std::string> has_files_;
  /// Canonical names, by folder.
  std::map<std::string, std::string> canonical_;
  std::set<std::string> registered_;
  std::vector<Partition> touched_;
  TableChange change_;
};

}  // namespace

std::vector<OldFile> ListTableFiles(const Location& folder, const std::string& format,
                                    size_t threads) {
  std::vector<OldFile> files;
  if (!folder.storage->Stat(folder.path).IsFolder()) return files;
  const Listing listing(folder, {}, threads);
  for (const ListedFile& file : listing.files()) {
    if (!NameOf(file.input.name).starts_with('_'))
      files.push_back({file, file.input.name.substr(folder.path.size()), format});
  }
  return files;
}

TableChange PlanChange(Session& session, const Definition& table, const TableLayout& layout,
                       Replacement& replacement, std::vector<OldFile> files,
                       const std::set<std::string>& written) {
  try {
    if (!table.keys.empty())
      return PartitionPlanner(session, table, layout, replacement, written).Plan(std::move(files));
    TableChange change = {{.removals = replacement.Removals(files, written)}};
    change.files.notes = replacement.Notes(files, change.files.removals);
    if (table.TrustsStatistics()) change.steps.changed = {""};
    return change;
  } catch (const SchemaOutgrown&) {
    throw Error(Code::kRefused, "only the server can tell which old rows of {} are to be replaced",
                Catalog(session).NameOf(table.name))
        .Hint("choose the rows by partition keys alone");
  }
}

}  // namespace wharf::hive
