#include "engine/summary.h"

#include <algorithm>

#include "base/strings.h"
#include "base/terminal_text.h"
#include "engine/options.h"
#include "types/render.h"

namespace wharf {
namespace {

std::string Line(std::string_view label, std::string_view text) {
  return fmt::format("{}{}\n", label, Printable(text));
}

std::string DescribeNotes(const std::vector<std::string>& notes) {
  std::string text;
  for (const std::string& note : notes) text += Line("note: ", note);
  return text;
}

std::string DescribeFailure(const Error& error, const Report& report) {
  std::string text = Line("error: ", error.what());
  if (!error.hint().empty()) text += Line("hint: ", error.hint());
  if (!report.rejects_file.empty()) text += Line("Invalid rows are in ", report.rejects_file);
  if (report.plan && report.ExitStatus() == 1) {
    const std::string& caveat = report.plan->method.caveat;
    text += caveat.empty() ? "The target was not changed.\n"
                           : Line("No rows were delivered. Caveat: ", caveat);
  }
  return text;
}

std::string DescribePlan(const Plan& plan) {
  Lines columns = {{"source", "type", "", "target", "type"}};
  for (const ColumnPlan& column : plan.columns) {
    columns.push_back({column.source_name, column.field_type.Name(), "->", column.target.name,
                       column.target.native_type + (column.target.nullable ? "" : " not null")});
  }
  const LoadMethod& method = plan.method;
  std::string text = Line("Target: ", plan.target) + Line("Mode:   ", ModeName(plan.mode)) +
                     Line("Method: ", method.name) + Line("Why:    ", method.reason);
  for (const std::string& lock : method.locks) text += Line("Locks:  ", lock);
  if (!method.caveat.empty()) text += Line("Caveat: ", method.caveat);
  text += "\nColumns:\n" + Aligned(columns, 64);
  if (!method.statements.empty()) text += "\nStatements:\n";
  for (const std::string& statement : method.statements) text += Line("  ", statement + ";");
  return text + "\n";
}

std::string DescribeTables(const Report& report) {
  std::string text;
  for (const Report& table : report.tables)
    text += (table.error ? Line("Table ", table.table + " failed.") : "") + DescribeReport(table);
  const auto failed = static_cast<size_t>(std::ranges::count_if(
      report.tables, [](const Report& table) { return table.error.has_value(); }));
  if (failed > 0)
    return text + fmt::format("{} of {} failed.\n", failed, Counted(report.tables.size(), "table"));
  return text + fmt::format("In all: {} of {}.\n", Counted(report.rows.written, "row"),
                            Counted(report.tables.size(), "table"));
}

std::string DescribePosition(const PositionReport& position, bool dry_run) {
  if (!position.after) return "";
  const std::string_view verb = position.before == position.after ? "stays at"
                                : dry_run                         ? "would move to"
                                                                  : "moved to";
  return Line("", fmt::format("The position {} {} {}.", verb, position.column, *position.after));
}

}  // namespace

std::string DescribePlans(const Report& report) {
  std::string text = report.plan ? DescribePlan(*report.plan) : "";
  for (const Report& table : report.tables) text += DescribePlans(table);
  return text;
}

std::string DescribeState(const State& state) {
  if (state.positions.empty()) return "The target has no positions.\n";
  Lines lines = {{"name", "table", "position", "saved", "source"}};
  for (const State::Entry& entry : state.positions) {
    const std::string reached = entry.column.empty()
                                    ? "--changes"
                                    : entry.column + " " + entry.value.value_or("(no rows yet)");
    lines.push_back({entry.name, entry.table, entry.fault.empty() ? reached : entry.fault,
                     entry.saved_at, entry.source});
  }
  return (state.was_reset ? fmt::format("Forgot {}:\n", Counted(state.positions.size(), "position"))
                          : "") +
         Aligned(lines, 200);
}

std::string DescribeReport(const Report& report) {
  if (!report.tables.empty()) return DescribeTables(report);
  if (report.error) return DescribeFailure(*report.error, report);
  const RowCounts& rows = report.rows;
  const std::string target = report.plan ? report.plan->target : "";
  std::string text =
      Line("", report.dry_run ? fmt::format("Dry run: {} would be written to {}.",
                                            Counted(rows.written, "row"), target)
                              : fmt::format("Wrote {} to {} in {}.", Counted(rows.written, "row"),
                                            target, FormatSeconds(report.seconds)));
  std::vector<std::string> others;
  for (const auto& [count, what] : {std::pair{rows.unchanged, "unchanged"},
                                    {rows.deleted, "deleted"},
                                    {rows.rejected, "rejected"},
                                    {rows.skipped, "skipped"}}) {
    if (count > 0) others.push_back(fmt::format("{} {}", FormatCount(count), what));
  }
  if (!others.empty())
    text += fmt::format("Of {} read: {}.\n", Counted(rows.read, "row"), Join(others, ", "));
  if (report.removed)
    text += fmt::format("{} {} that the source lacks.\n",
                        report.dry_run ? "It would remove" : "Removed",
                        Counted(*report.removed, "row"));
  if (report.position) text += DescribePosition(*report.position, report.dry_run);
  if (report.nulled_rows > 0)
    text += fmt::format("Invalid values became NULL in {}.\n", Counted(report.nulled_rows, "row"));
  if (!report.rejects_file.empty()) text += Line("Invalid rows are in ", report.rejects_file);
  if (report.cut_times > 0)
    text += fmt::format("note: digits below a microsecond were cut from {}\n",
                        Counted(report.cut_times, "value"));
  return text + DescribeNotes(report.notes);
}

std::string DescribeInspection(const Inspection& inspection) {
  Lines columns = {{"column", "field type", "as"}};
  Lines rows(1);
  for (const Field& column : inspection.columns) {
    columns.push_back({column.name, std::string(column.type.Family()),
                       column.type.Name() + (column.nullable ? "" : " not null")});
    rows.front().push_back(column.name);
  }
  for (const std::vector<Column>& piece : inspection.first_rows) {
    for (size_t row = 0; row < piece.front().size; ++row) {
      auto& line = rows.emplace_back();
      for (const Column& column : piece)
        line.push_back(RenderValue(column, row).value_or("(null)"));
    }
  }
  std::string text =
      fmt::format("{}, {}\n\n{}", Counted(inspection.rows, "row"),
                  Counted(inspection.columns.size(), "column"), Aligned(columns, 64));
  if (rows.size() > 1) text += "\n" + Aligned(rows, 32);
  return inspection.notes.empty() ? text : text + "\n" + DescribeNotes(inspection.notes);
}

}  // namespace wharf
