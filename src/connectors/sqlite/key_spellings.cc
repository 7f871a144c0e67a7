#include "connectors/sqlite/key_spellings.h"

#include <algorithm>

#include "base/strings.h"
#include "connectors/sql/merge_sql.h"

namespace wharf::sqlite {
namespace {

/// A condition that holds unless Wharf would spell the value just so.
std::string IsSpelledOtherwise(const std::string& value, Kind kind) {
  if (kind == Kind::kDate) return fmt::format("length({0}) <> 10 OR typeof({0}) <> 'text'", value);
  const std::string_view offset = kind == Kind::kInstant ? "+00:00" : "";
  return fmt::format(
      "length({0}) - {2} NOT IN (19, 23, 26, 29) OR {0} NOT GLOB '* *[0-9]{1}' OR {0} GLOB "
      "'*.*000{1}'",
      value, offset, offset.size());
}

std::string Seconds(const std::string& value) {
  return fmt::format("unixepoch({}, 'auto')", value);
}

/// SQLite's own functions know only milliseconds.
std::string Fraction(const std::string& value) {
  return fmt::format("iif(instr({0}, '.'), CAST(substr({0}, instr({0}, '.')) AS REAL), 0)", value);
}

}  // namespace

std::string AdoptKeySpellings(const std::string& table, std::span<const TargetColumn> columns,
                              std::span<const std::string> key) {
  std::vector<std::string> odd;
  std::vector<std::string> selected = {SqlNames(key)};
  std::vector<std::string> same;
  std::vector<std::string> identical;
  std::vector<std::string> assignments;
  for (const TargetColumn& column : columns) {
    if (!std::ranges::contains(key, column.name)) continue;
    const std::string name = SqlName(column.name);
    identical.push_back(fmt::format("t.{0} = s.{0}", name));
    if (!column.type.IsDate()) {
      same.push_back(fmt::format("o.{0} = s.{0}", name));
      continue;
    }
    const std::string seconds = fmt::format("_wharf_seconds_{}", odd.size());
    odd.push_back(IsSpelledOtherwise(name, column.type.kind));
    selected.push_back(Seconds(name) + " AS " + seconds);
    same.push_back(fmt::format("o.{} = {} AND {} = {}", seconds, Seconds("s." + name),
                               Fraction("o." + name), Fraction("s." + name)));
    assignments.push_back(fmt::format("{0} = o.{0}", name));
  }
  if (odd.empty()) return "";
  return fmt::format(
      "WITH _wharf_odd AS MATERIALIZED (SELECT {1} FROM {0} WHERE {2}) UPDATE {3} AS s SET {4} "
      "FROM _wharf_odd AS o WHERE {5} AND NOT EXISTS (SELECT 1 FROM {0} AS t WHERE {6})",
      table, Join(selected, ", "), Join(odd, " OR "), SqlName(kRowsTable), Join(assignments, ", "),
      Join(same, " AND "), Join(identical, " AND "));
}

}  // namespace wharf::sqlite
