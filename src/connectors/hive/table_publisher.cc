#include "connectors/hive/table_publisher.h"

#include <algorithm>
#include <ranges>

#include "base/random_id.h"
#include "base/strings.h"
#include "base/units.h"
#include "connectors/hive/ddl.h"
#include "connectors/hive/file_format.h"
#include "connectors/hive/sql_text.h"
#include "engine/pipeline.h"
#include "types/time_zone.h"

namespace wharf::hive {
namespace {

/// Hive gives the members of a struct in lower case.
bool IsSame(const DeclaredColumn& a, const DeclaredColumn& b) {
  return a.name == b.name && EqualsIgnoringAsciiCase(a.type.Sql(), b.type.Sql());
}

/// Whether the files of one go with the other. Either may have more columns at its end.
bool GoTogether(const Definition& a, const Definition& b) {
  return FormatOf(a) == FormatOf(b) && !a.has_buckets && a.keys == b.keys &&
         std::ranges::all_of(std::views::zip_transform(IsSame, a.columns, b.columns),
                             std::identity());
}

}  // namespace

void TablePublisher::Aim(const TableLayout& layout, Replacement& replacement, bool existed) {
  layout_ = &layout;
  replacement_ = &replacement;
  existed_ = existed;
}

bool TablePublisher::NeedsDraft() {
  const Definition* const now = desk_.Table();
  const Definition& wanted = layout_->table();
  return now == nullptr ||
         (request_.mode == Mode::kRecreate &&
          (!GoTogether(*now, wanted) || now->columns.size() != wanted.columns.size()));
}

std::optional<Location> TablePublisher::Folder() {
  const Definition* const table = desk_.Table();
  if (table == nullptr || table->kind == Definition::Kind::kView) return std::nullopt;
  return desk_.FolderOf(*table);
}

std::vector<OldFile> TablePublisher::OldFiles() {
  const std::optional<Location> folder = Folder();
  if (!folder) return {};
  return ListTableFiles(*folder, layout_ == nullptr ? "" : layout_->format().name,
                        Resources::For(request_).threads);
}

uint64_t TablePublisher::Count(const Census& census) {
  const Definition* const table = desk_.Table();
  if (table == nullptr || census.rows == 0) return 0;
  std::string condition;
  if (!census.column.empty()) {
    Mark least = census.least;
    if (census.axis == Axis::kInstant)
      least.whole = TimeZone(request_.time_zone).ToLocal(static_cast<int64_t>(least.whole));
    condition = fmt::format(
        " WHERE {} >= {}", Identifier(census.column),
        census.axis == Axis::kNumber
            ? MarkText(least, Axis::kNumber)
            : fmt::format("CAST('{}' AS timestamp)", MarkText(least, Axis::kLocalTime)));
  }
  const TextRows rows = session_.Rows(fmt::format(
      "SELECT count(*) FROM (SELECT 1 AS one FROM {}{}{}) found", Identifier(table->name),
      condition, census.rows < INT32_MAX ? fmt::format(" LIMIT {}", census.rows) : ""));
  return std::min(ParseCount(rows.at(0).at(0)).value_or(0), census.rows);
}

void TablePublisher::RequireFit() {
  const Definition* const now = desk_.Table();
  const Definition& wanted = layout_->table();
  const bool fits = now == nullptr ? !existed_
                    : NeedsDraft()
                        ? existed_ && now->keys.empty() && now->location == wanted.location
                        : GoTogether(*now, wanted);
  if (!fits)
    throw Error(Code::kUnavailable, "{} was changed or dropped meanwhile", Name())
        .Hint("run again");
}

/// The files that are where a new external table will be, and must go.
std::vector<std::string> TablePublisher::ClearLocation() {
  std::vector<std::string> removals;
  const std::optional<Location> folder = desk_.folders().Find(layout_->table().location);
  if (!folder) throw Error(Code::kIo, "cannot reach {}", layout_->table().location);
  for (const OldFile& file : ListTableFiles(*folder, "", Resources::For(request_).threads)) {
    if (request_.mode == Mode::kAppend || !file.HasPartName() || replacement_->IsScoped()) {
      throw Error(Code::kRefused, "{} would become part of the new table", file.listed.input.name)
          .Hint(
              "choose an empty --location; --mode overwrite removes the files of an earlier table");
    }
    removals.push_back(file.path);
  }
  return removals;
}

Publisher::Change TablePublisher::Plan(const std::set<std::string>& written) {
  RequireFit();
  steps_ = {};
  registered_folders_.clear();
  const Definition* const now = desk_.Table();
  if (NeedsDraft() && layout_->table().OwnsFolder()) return {};
  if (now == nullptr) return {.removals = ClearLocation()};
  TableChange change = PlanChange(session_, *now, *layout_, *replacement_, OldFiles(), written);
  steps_ = std::move(change.steps);
  for (const auto& [name, folder] : change.files.folders) registered_folders_.insert(folder);
  return std::move(change.files);
}

void TablePublisher::MakeDraft() {
  const bool replaces = desk_.Table() != nullptr;
  const Definition& wanted = layout_->table();
  const Definition& draft = desk_.MakeDraft(wanted);
  if (!GoTogether(draft, wanted) || draft.columns.size() != wanted.columns.size()) {
    throw Error(Code::kRefused, "the server would make {} otherwise than asked: it {}", Name(),
                FormatOf(draft).error_or("would have other columns"))
        .Hint("create the table yourself, or make it external with --location");
  }
  if (!replaces && draft.OwnsFolder()) {
    // The draft's folder could not take the table's name.
    const Location folder = desk_.FolderOf(draft);
    const std::string future = FolderOf(folder.path) + desk_.name().name + '/';
    folder.storage->RemoveIfEmpty(future);
    if (folder.storage->Stat(future).Exists()) {
      throw Error(Code::kRefused, "{} is in the way of the new {}", future, Name())
          .Hint("remove it, or make the table external with --location");
    }
  }
  steps_.draft = draft.name.name;
  if (replaces) steps_.retired = std::string(kRetiredPrefix) + RandomId();
  steps_.changed.assign(draft.TrustsStatistics() && draft.keys.empty() ? 1 : 0, "");
}

bool TablePublisher::Ready(Intent& intent) {
  const Session::Uninterrupted patient(session_);
  if (NeedsDraft()) MakeDraft();
  const Definition& table = *desk_.Table();
  const std::span<const DeclaredColumn> columns = layout_->table().columns;
  if (table.columns.size() < columns.size())
    session_.Execute(AddColumns(table, columns.subspan(table.columns.size()), session_.IsSpark()));
  if (intent.additions.empty() && intent.removals.empty() && steps_.draft.empty() &&
      steps_.dropped.empty())
    return false;
  for (const Intent::Addition& addition : intent.additions) {
    const std::string folder = FolderOf(addition.path);
    if (folder.contains('=') && registered_folders_.insert(folder).second)
      steps_.added.push_back(folder);
  }
  if (session_.IsSpark()) steps_.changed.clear();
  intent.steps = steps_.ToLines();
  intent.PrepareFolders(desk_.FolderOf(table));
  desk_.PostNotice(intent);
  return true;
}

}  // namespace wharf::hive
