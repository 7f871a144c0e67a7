#include "connectors/hive/selection.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "base/strings.h"
#include "connectors/hive/sql_text.h"
#include "types/calendar.h"

namespace wharf::hive {
namespace {

/// Spark writes a key that is a date or bytes as it has it in memory. Hive leaves the quotes off a
/// key that is not text, and writes bytes as if they were text.
bool SurvivesJson(const FieldType& type, bool is_spark) {
  if (type.kind == Kind::kBinary) return is_spark;
  if (type.kind == Kind::kMap) {
    const FieldType& key = type.children.front().type;
    const bool is_plain = is_spark && (key.IsNumber() || key.kind == Kind::kBoolean);
    if (key.kind != Kind::kString && !is_plain) return false;
  }
  return std::ranges::all_of(
      type.children, [&](const Field& child) { return SurvivesJson(child.type, is_spark); });
}

}  // namespace

std::string ExactValue(const std::string& name, const ColumnType& type, bool is_spark) {
  const FieldType field = type.Field(0);
  if (!field.IsNested()) return Identifier(name);
  if (!SurvivesJson(field, is_spark)) {
    throw Error(Code::kSchemaMismatch, "the server cannot send its type {} exactly", field.Name())
        .At({.column = name})
        .Hint("leave it out with --columns, or take it apart in a --query");
  }
  // Hive sends JSON. What Spark sends looks like it, but has no escapes.
  if (!is_spark) return Identifier(name);
  return fmt::format("to_json({0}, map('timestampFormat', '{1}', 'timestampNTZFormat', '{1}'))",
                     Identifier(name), "yyyy-MM-dd HH:mm:ss.SSSSSS");
}

std::string Within(const DeclaredColumn& column, const Bound& bound) {
  const FieldType type = column.type.Field(0);
  if (AxisOf(type) != bound.axis) return "";
  std::vector<std::string> tests;
  const auto add = [&](const Mark& mark, std::string_view comparison, int margin) {
    if (type.IsNumber()) {
      if (mark.whole > INT64_MIN && mark.whole < INT64_MAX)
        tests.push_back(
            fmt::format("{} {} {}", Identifier(column.name), comparison, mark.whole + margin));
      return;
    }
    // Whole days, with one to spare for the server's changes of clock.
    const int64_t day = FloorDivide(mark.AsMoment().seconds, kSecondsPerDay) + 2 * margin;
    if (!IsCalendarDay(day)) return;
    tests.push_back(fmt::format("{} {} CAST('{}' AS {})", Identifier(column.name), comparison,
                                MarkText(Mark::At({day * kSecondsPerDay, 0}), Axis::kLocalTime),
                                column.type.name));
  };
  if (bound.least) add(*bound.least, ">", -1);
  if (bound.below) add(*bound.below, "<", 1);
  if (tests.empty()) return "";
  return fmt::format(
      "({}{})", Join(tests, " AND "),
      bound.keeps_nulls ? fmt::format(" OR {} IS NULL", Identifier(column.name)) : "");
}

std::string Among(std::span<const DeclaredColumn> keys, std::span<const Partition> partitions) {
  std::vector<std::string> of_keys;
  for (const auto& [index, key] : std::views::enumerate(keys)) {
    std::set<std::string> values;
    std::string test = "1 = 0";
    for (const Partition& partition : partitions) {
      if (const std::optional<std::string>& value = partition[index].value) {
        values.insert(fmt::format("CAST({} AS {})", Literal(*value), key.type.Sql()));
      } else {
        test = Identifier(key.name) + " IS NULL";
      }
    }
    if (!values.empty())
      test += fmt::format(" OR {} IN ({})", Identifier(key.name),
                          Join(std::ranges::to<std::vector>(values), ", "));
    of_keys.push_back('(' + test + ')');
  }
  return Join(of_keys, " AND ");
}

}  // namespace wharf::hive
