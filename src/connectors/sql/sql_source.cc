#include "connectors/sql/sql_source.h"

#include <fnmatch.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/strings.h"
#include "engine/pipeline.h"
#include "types/calendar.h"
#include "types/mapped_scan.h"

namespace wharf {
namespace {

using Clock = std::chrono::system_clock;

/// A snapshot that has begun.
struct View {
  std::shared_ptr<Snapshot> snapshot;
  Clock::time_point opened_at = Clock::now();
  std::vector<std::string> notes;
};

/// The nearest whole microsecond on the given side. Nothing outside the calendar.
std::optional<Mark> ToMicroseconds(const Mark& mark, bool upward) {
  constexpr int32_t kStep = 1000;
  Moment moment = mark.AsMoment();
  moment.nanos = (moment.nanos + (upward ? kStep - 1 : 0)) / kStep * kStep;
  if (moment.nanos == kNanosPerSecond) moment = {moment.seconds + 1, 0};
  return IsCalendarSecond(moment.seconds) ? std::optional(Mark::At(moment)) : std::nullopt;
}

class SqlSource : public Source {
 public:
  SqlSource(View view, Selection selection, const TableName& table, const ExportRequest& request)
      : view_(std::move(view)),
        selection_(std::move(selection)),
        table_(table),
        where_(request.where),
        threads_(Resources::For(request).threads) {
    Snapshot& snapshot = *view_.snapshot;
    provenance_ = {
        .identity = fmt::format("{} {}{}", snapshot.Identity(), table.Text(), selection_.query),
        .opened_at = view_.opened_at,
        .can_reopen = true,
        .is_database = true,
        .table = fmt::format("table {} in {}", Quoted(table.Text()), snapshot.Name()),
        .primary_key = selection_.primary_key,
        .system = snapshot.System()};
    for (const SourceColumn& column : selection_.columns) {
      schema_.push_back(column.field);
      provenance_.native_columns.push_back(column.native);
    }
    if (schema_.empty()) throw Error(Code::kInvalidData, "has no columns").At({RowsName()});
  }

  const Schema& schema() const override { return schema_; }
  bool HasNames() const override { return true; }
  std::string BaseName() const override { return table_.name; }
  std::vector<std::string> Notes() const override { return view_.notes; }
  std::optional<uint64_t> Bytes() const override {
    return where_.empty() ? selection_.bytes : std::nullopt;
  }
  std::optional<uint64_t> RowCount() const override { return std::nullopt; }
  const Provenance& provenance() const override { return provenance_; }
  bool IsLost() override { return view_.snapshot->IsLost(); }

  bool Covers(const std::string& path) const override {
    std::error_code absent;
    return std::filesystem::equivalent(path, view_.snapshot->LocalPath(), absent);
  }

  std::unique_ptr<Scan> OpenScan(const ScanOptions& options) const override {
    std::vector<size_t> read;
    for (size_t i = 0; i < schema_.size(); ++i) {
      if (options.wanted[i]) read.push_back(i);
    }
    if (read.empty()) read = {0};
    std::unique_ptr<Scan> scan = view_.snapshot->OpenScan(
        {selection_, RowsName(), read, Condition(options.bounds), options.batch_bytes, threads_});
    return MapBatches(std::move(scan), [read, width = schema_.size()](Batch& batch) {
      std::vector<Column> columns(width, Column({}, batch.rows));
      for (size_t i = 0; i < read.size(); ++i) columns[read[i]] = std::move(batch.columns[i]);
      batch.columns = std::move(columns);
    });
  }

 private:
  std::string RowsName() const {
    return table_.name.empty() ? "the query" : "table " + table_.Text();
  }

  std::string Condition(std::span<const Bound> bounds) const {
    std::vector<std::string> conditions;
    if (!where_.empty()) conditions.push_back(Subquery(where_));
    for (const Bound& bound : bounds) {
      const SourceColumn& column = selection_.columns[bound.field];
      const auto add = [&](std::optional<Mark> mark, std::string_view comparison) {
        if (mark && bound.axis != Axis::kNumber) mark = ToMicroseconds(*mark, comparison == "<");
        if (!mark || AxisOf(column.field.type) != bound.axis) return;
        std::string test = view_.snapshot->Compare(column, comparison, *mark, bound.axis);
        if (bound.keeps_nulls && column.field.nullable)
          test += fmt::format(" OR {} IS NULL", view_.snapshot->Quote(column.field.name));
        conditions.push_back("(" + test + ")");
      };
      add(bound.least, ">=");
      add(bound.below, "<");
    }
    return Join(conditions, " AND ");
  }

  View view_;
  Selection selection_;
  TableName table_;
  std::string where_;
  size_t threads_;
  Schema schema_;
  Provenance provenance_;
};

std::unique_ptr<Source> OpenTable(const View& view, const TableName& name,
                                  const ExportRequest& request) {
  std::optional<Selection> selection = view.snapshot->SelectTable(name, !request.tables.empty());
  if (!selection) {
    throw Error(Code::kNotFound, "{} has no table {}", view.snapshot->Name(), Quoted(name.Text()));
  }
  return std::make_unique<SqlSource>(view, std::move(*selection), name, request);
}

bool Matches(const std::string& glob, const TableName& table) {
  const TableName pattern = TableName::Parse(glob);
  return (pattern.schema.empty() || pattern.schema == table.schema) &&
         fnmatch(pattern.name.c_str(), table.name.c_str(), FNM_CASEFOLD) == 0;
}

std::vector<ListedTable> ChooseTables(Snapshot& snapshot, const ExportRequest& request) {
  std::vector<ListedTable> chosen;
  for (const std::string& glob : request.tables) {
    std::vector<ListedTable> listed = snapshot.ListTables(TableName::Parse(glob).schema);
    std::erase_if(listed, [&](const ListedTable& table) {
      return !Matches(glob, table.name) || table.name.name.starts_with("_wharf_");
    });
    if (listed.empty())
      throw Error(Code::kNotFound, "no table of {} matches {}", snapshot.Name(), Quoted(glob));
    for (const ListedTable& table : listed) {
      const auto excludes = [&](const std::string& other) { return Matches(other, table.name); };
      if (!std::ranges::any_of(request.exclude, excludes) &&
          !std::ranges::contains(chosen, table.name, &ListedTable::name))
        chosen.emplace_back(table).is_plain = TableName::Parse(glob).schema.empty();
    }
  }
  if (chosen.empty()) throw Error(Code::kNotFound, "--exclude leaves no table");
  std::ranges::sort(chosen, {}, [](const ListedTable& table) { return table.name.name; });
  return chosen;
}

/// The view that tables share for as long as they can.
class SharedView {
 public:
  SharedView(SnapshotFactory connect, std::shared_ptr<Snapshot> first, std::vector<TableName> names)
      : connect_(std::move(connect)), names_(std::move(names)), view_{std::move(first)} {
    view_.snapshot->Begin(names_, "");
  }

  std::unique_ptr<Source> Open(size_t index, const ExportRequest& request, bool anew) {
    if (anew || view_.snapshot->IsLost()) {
      View later = {.snapshot = connect_(),
                    .notes = {"the run had to take a new snapshot, so tables that were exported "
                              "before that show an earlier moment"}};
      later.snapshot->Begin(names_, "");
      view_ = std::move(later);
    }
    return OpenTable(view_, names_[index], request);
  }

 private:
  SnapshotFactory connect_;
  std::vector<TableName> names_;
  View view_;
};

}  // namespace

std::unique_ptr<Source> OpenSqlSource(const SnapshotFactory& connect,
                                      const ExportRequest& request) {
  const View view = {connect()};
  if (!request.query.empty()) {
    const std::string query =
        request.query.substr(0, request.query.find_last_not_of("; \t\r\n") + 1);
    view.snapshot->Begin({}, query);
    return std::make_unique<SqlSource>(view, view.snapshot->SelectQuery(query), TableName(),
                                       request);
  }
  if (request.source_table.empty()) {
    std::vector<std::string> names;
    for (const ListedTable& table : view.snapshot->ListTables("")) names.push_back(table.name.name);
    throw Error(Code::kUsage, "a database as the source needs --source-table, --query or --tables")
        .Hint(names.empty() ? "" : "its tables are " + QuotedList(names));
  }
  const TableName name = TableName::Parse(request.source_table);
  view.snapshot->Begin(std::span(&name, 1), "");
  return OpenTable(view, name, request);
}

TableSet OpenSqlTables(const SnapshotFactory& connect, const ExportRequest& request) {
  std::shared_ptr<Snapshot> snapshot = connect();
  const std::vector<ListedTable> chosen = ChooseTables(*snapshot, request);
  TableSet set;
  std::vector<TableName> names;
  for (const ListedTable& table : chosen) {
    if (!names.empty() && names.back().name == table.name.name) {
      throw Error(Code::kAmbiguous, "several schemas have a table {}", Quoted(table.name.name))
          .Hint("export one schema at a time");
    }
    names.push_back({table.is_plain ? "" : table.name.schema, table.name.name});
    TableSet::Table& entry = set.tables.emplace_back(table.name.name);
    for (const TableName& parent : table.parents) {
      const auto found = std::ranges::find(chosen, parent, &ListedTable::name);
      if (found != chosen.end()) entry.parents.push_back(found - chosen.begin());
    }
  }
  set.open =
      std::bind_front(&SharedView::Open,
                      std::make_shared<SharedView>(connect, std::move(snapshot), std::move(names)));
  return set;
}

}  // namespace wharf
