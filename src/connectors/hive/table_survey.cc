#include "connectors/hive/table_survey.h"

#include <algorithm>
#include <ranges>

#include "base/strings.h"
#include "connectors/hive/file_format.h"
#include "connectors/hive/folders.h"
#include "engine/pipeline.h"
#include "engine/pruning.h"
#include "types/names.h"

namespace wharf::hive {
namespace {

/// Thrown where files cannot be read as they are. It completes "because it".
struct Obstacle : std::runtime_error {
  using std::runtime_error::runtime_error;
};

bool Holds(const Definition& table, std::string_view type) {
  return std::ranges::any_of(table.AllColumns(),
                             [&](const DeclaredColumn& column) { return column.type.Holds(type); });
}

/// Leaves those that `--partition` names.
void KeepNamed(const Definition& table, std::span<const ColumnSetting> named,
               std::vector<Partition>& partitions) {
  const NameIndex keys(table.keys);
  for (const auto& [key, value] : named) {
    const std::optional<size_t> index = keys.Find(key);
    if (!index) {
      throw Error(Code::kNotFound, "{} is not a partition key of {}", Quoted(key),
                  table.name.Text())
          .Hint(table.keys.empty() ? "it has none; use --where"
                                   : "its keys are " + QuotedList(keys.names()));
    }
    const ColumnType& type = table.keys[*index].type;
    const auto wanted =
        CanonicalValue(value == kNullPartition ? std::nullopt : std::optional(value), type);
    std::erase_if(partitions, [&](const Partition& partition) {
      return CanonicalValue(partition[*index].value, type) != wanted;
    });
    if (partitions.empty())
      throw Error(Code::kNotFound, "{} has no such partition with {}={}", table.name.Text(), key,
                  value);
  }
}

/// Leaves those that can pass the request's filters.
void KeepWanted(const Definition& table, const ExportRequest& request,
                std::vector<Partition>& partitions) {
  const Schema keys = SchemaOf(table.keys, 9);
  const std::vector<bool> wanted =
      WantedPartitions(request, keys, ValuesOf(partitions, keys.size()));
  size_t index = 0;
  std::vector<Partition> kept;
  for (Partition& partition : partitions) {
    if (wanted[index++]) kept.push_back(std::move(partition));
  }
  partitions = std::move(kept);
}

class Surveyor {
 public:
  Surveyor(Session& session, const Definition& table, const ExportRequest& request)
      : session_(session),
        catalog_(session),
        table_(table),
        request_(request),
        threads_(Resources::For(request).threads) {}

  TableSurvey Run() {
    const auto format = FormatOf(table_);
    if (!request_.partition.empty() || format) Choose();
    try {
      if (!format) {
        RefuseUnreadable();
        throw Obstacle(format.error());
      }
      std::vector<ListedFile> files = List();
      // An export that ended meanwhile may have added files that were listed, and partitions that
      // were not.
      while (catalog_.Partitions(table_) != all_) {
        Choose();
        files = List();
      }
      RequirePlain(*format, files);
      survey_.files = std::make_unique<TableFiles>(table_, *format, std::move(files),
                                                   RulesOf(catalog_, table_), at_once_);
    } catch (const Obstacle& obstacle) {
      survey_.obstacle = obstacle.what();
    } catch (const Error& error) {
      // Spark would take the files of a versioned table for plain ones, or pass over them.
      const bool is_for_server = error.code() == Code::kIo || error.code() == Code::kInvalidData ||
                                 (error.code() == Code::kRefused && !session_.IsSpark());
      if (!is_for_server) throw;
      survey_.obstacle = fmt::format("has files that cannot be read from here ({})", error.what());
    }
    return std::move(survey_);
  }

 private:
  void Choose() {
    wanted_ = all_ = catalog_.Partitions(table_);
    KeepNamed(table_, request_.partition, wanted_);
    KeepWanted(table_, request_, wanted_);
    survey_.chosen = wanted_.size() < all_.size() || !request_.partition.empty()
                         ? std::optional(wanted_)
                         : std::nullopt;
  }

  /// Spark knows nothing of the deltas of a transactional table.
  void RefuseUnreadable() {
    if (!table_.Has("transactional") || !session_.IsSpark()) return;
    if (const std::optional<Location> folder = folders_.Reach(table_.location))
      survey_.listings.emplace_back(*folder, std::vector<ColumnSetting>(), threads_);
  }

  Location Reach(const std::string& location) {
    const std::optional<Location> folder = folders_.Reach(location);
    if (!folder)
      throw Obstacle(fmt::format("is in {}, which cannot be reached from here", location));
    at_once_ = folder->storage->Concurrency(threads_);
    return *folder;
  }

  std::vector<Location> FindFolders() {
    std::vector<Location> folders = {Reach(table_.location)};
    if (table_.keys.empty()) return folders;
    folders.clear();
    for (const std::optional<Definition>& partition : catalog_.Describe(table_, wanted_)) {
      if (!partition) throw Obstacle("has a partition whose folder the server does not tell");
      if (!SharesFormat(*partition, table_)) throw Obstacle("has partitions of several formats");
      // Where the table's folder is here, a missing one within it is missing for the server too.
      const bool is_within = partition->location.starts_with(AsFolder(table_.location));
      folders.push_back(is_within ? folders_.Find(partition->location).value_or(Location())
                                  : Reach(partition->location));
    }
    return folders;
  }

  std::vector<ListedFile> List() {
    const std::vector<Location> folders = FindFolders();
    std::vector<std::optional<Listing>> listings(folders.size());
    ForEachInParallel(folders.size(), at_once_, [&](size_t i) {
      listings[i] = ListSettled(folders[i], {}, request_.lock_timeout, 1);
    });
    std::vector<ListedFile> files;
    survey_.listings.clear();
    for (size_t i = 0; i < folders.size(); ++i) {
      // NOLINTNEXTLINE(bugprone-unchecked-optional-access): each was filled above.
      for (ListedFile file : survey_.listings.emplace_back(std::move(*listings[i])).files()) {
        if (FolderOf(file.input.name) != folders[i].path) throw Obstacle("has files in subfolders");
        // Unlike in a folder's name, an equals sign does not make it data.
        if (NameOf(file.input.name).starts_with('_')) continue;
        file.partitions = table_.keys.empty() ? Partition() : wanted_[i];
        files.push_back(std::move(file));
      }
    }
    return files;
  }

  void RequirePlain(const WriteOptions& format, std::span<const ListedFile> files) const {
    for (const DeclaredColumn& column : table_.AllColumns()) {
      // Servers pad it, or do not.
      if (!column.type.IsKnown() || column.type.Holds("char"))
        throw Obstacle(fmt::format("has a column of the type {}", column.type.Sql()));
    }
    for (const ListedFile& file : files) {
      for (const std::string_view ending :
           {".deflate", ".lz4", ".lzo", ".lzo_deflate", ".snappy"}) {
        if (format.hive_table && file.input.name.ends_with(ending))
          throw Obstacle(fmt::format("has text in {} files", ending));
      }
    }
  }

  Session& session_;
  Catalog catalog_;
  const Definition& table_;
  const ExportRequest& request_;
  size_t threads_;
  size_t at_once_ = 1;
  Folders folders_;
  std::vector<Partition> all_;
  std::vector<Partition> wanted_;
  TableSurvey survey_;
};

}  // namespace

TableSurvey SurveyTable(Session& session, const Definition& table, const ExportRequest& request) {
  return Surveyor(session, table, request).Run();
}

ReadingRules RulesOf(Catalog& catalog, const Definition& table) {
  return {.second_digits = catalog.SecondDigits(),
          .is_in_utc = Holds(table, "timestamp") && catalog.TimeZone() == "UTC"};
}

}  // namespace wharf::hive
