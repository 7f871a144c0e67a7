#include "engine/many_tables.h"

#include <algorithm>
#include <filesystem>
#include <ranges>

#include "base/cancel.h"
#include "base/strings.h"
#include "engine/table_run.h"

namespace wharf {
namespace {

/// Tables that refer to each other come in the order in which they are reached.
std::vector<size_t> ParentsFirst(std::span<const TableSet::Table> tables) {
  std::vector<size_t> order;
  std::vector<bool> reached(tables.size());
  const auto visit = [&](this const auto& self, size_t index) -> void {
    if (reached[index]) return;
    reached[index] = true;
    for (const size_t parent : tables[index].parents) self(parent);
    order.push_back(index);
  };
  for (size_t index = 0; index < tables.size(); ++index) visit(index);
  return order;
}

class ManyTables {
 public:
  ManyTables(const ExportRequest& request, const Connectors& connectors, Progress& progress)
      : request_(request),
        connectors_(connectors),
        progress_(progress),
        set_(connectors.open_tables(request)),
        reports_(set_.tables.size()) {}

  Report Run() {
    const std::vector<size_t> order = ParentsFirst(set_.tables);
    std::vector<size_t> with_leftovers;
    for (const size_t index : order) {
      reports_[index] = Export(index, RequestFor(index));
      if (IsHeldByChildren(index) && ExportWithoutRemoving(index)) with_leftovers.push_back(index);
    }
    for (const size_t index : with_leftovers | std::views::reverse) RemoveLeftovers(index);

    Report all = {.dry_run = request_.dry_run};
    for (const size_t index : order) Add(set_.tables[index].name, std::move(reports_[index]), all);

    return all;
  }

 private:
  ExportRequest RequestFor(size_t index) const {
    const std::string& name = set_.tables[index].name;
    ExportRequest one = request_;
    connectors_.aim_at_table(name, one);
    if (!one.position_name.empty()) one.position_name += "." + name;
    if (!one.rejects.empty() && !one.rejects.starts_with("/dev/")) {
      std::filesystem::path path = one.rejects;
      one.rejects =
          path.replace_extension("." + PercentEncode(name, "_-") + path.extension().string());
    }
    return one;
  }

  Report Export(size_t index, const ExportRequest& request) {
    for (const size_t parent : set_.tables[index].parents) {
      if (parent == index || !reports_[parent].error || StopRequested()) continue;
      return {.dry_run = request.dry_run,
              .error = Error(Code::kRefused, "it refers to {}, which failed",
                             Quoted(set_.tables[parent].name))};
    }
    const auto open = [&](const ExportRequest& same, bool later) {
      ThrowIfStopRequested();
      return set_.open(index, same, later);
    };
    return RunOne(request, open, connectors_, progress_);
  }

  /// Its old rows can go only after those of other tables that point at them, which in turn may
  /// need its new rows.
  bool IsHeldByChildren(size_t index) const {
    const std::optional<Error>& error = reports_[index].error;
    // The first step has no scope, so it would write the rows that are to be left out for that.
    const bool drops_by_scope =
        !request_.replace_where.empty() && request_.on_invalid != OnInvalid::kAbort;
    return error && error->code() == Code::kReferenced && !drops_by_scope &&
           std::ranges::any_of(set_.tables, [&](const TableSet::Table& table) {
             return std::ranges::contains(table.parents, index);
           });
  }

  bool ExportWithoutRemoving(size_t index) {
    ExportRequest upsert = RequestFor(index);
    upsert.mode = Mode::kUpsert;
    upsert.delete_missing = upsert.changes = false;
    upsert.replace_where.clear();
    upsert.max_removed.reset();
    DiscardRejects(reports_[index]);
    reports_[index] = Export(index, upsert);
    return !reports_[index].error && !request_.dry_run;
  }

  /// For a step whose invalid rows another one reports.
  void DiscardRejects(const Report& step) const {
    if (request_.rejects.empty() && !step.rejects_file.empty())
      std::filesystem::remove(step.rejects_file);
  }

  void RemoveLeftovers(size_t index) {
    const Report second = Export(index, RequestFor(index));
    Report& report = reports_[index];
    report.seconds += second.seconds;
    report.removed = second.removed;
    report.position = second.position;
    DiscardRejects(second);
    if (second.error) {
      report.error = Error(Code::kOutcomeUnknown, "it has the new rows, but old ones are left: {}",
                           second.error->what());
    } else {
      report.notes.emplace_back(
          "its old rows were removed in a second step, after those that referred to them");
    }
  }

  static void Add(const std::string& name, Report one, Report& all) {
    for (const auto count : {&RowCounts::read, &RowCounts::written, &RowCounts::unchanged,
                             &RowCounts::deleted, &RowCounts::rejected, &RowCounts::skipped})
      all.rows.*count += one.rows.*count;
    if (one.removed) all.removed = all.removed.value_or(0) + *one.removed;
    if (one.error && !all.error)
      all.error = Error(one.error->code(), "table {}: {}", Quoted(name), one.error->what());
    one.table = name;
    all.tables.push_back(std::move(one));
  }

  const ExportRequest& request_;
  const Connectors& connectors_;
  Progress& progress_;
  TableSet set_;
  std::vector<Report> reports_;
};

}  // namespace

Report RunManyTables(const ExportRequest& request, const Connectors& connectors,
                     Progress& progress) {
  return ManyTables(request, connectors, progress).Run();
}

}  // namespace wharf
