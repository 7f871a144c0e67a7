#include "connectors/sql/database.h"

#include "base/strings.h"
#include "types/render.h"

namespace wharf {

std::string Database::Definition(const std::string& sql_name, const LoadSpec& spec) const {
  std::vector<std::string> parts;
  parts.reserve(spec.columns.size() + 1);
  for (const TargetColumn& column : spec.columns) {
    parts.push_back(fmt::format("{} {}{}", SqlName(column.name), column.native_type,
                                column.nullable ? "" : " NOT NULL"));
  }
  if (!spec.key.empty()) parts.push_back(fmt::format("PRIMARY KEY ({})", SqlNames(spec.key)));
  return fmt::format("CREATE TABLE {} ({})", sql_name, Join(parts, ", "));
}

std::string Database::AddColumn(const std::string& sql_name, const TargetColumn& column) const {
  return fmt::format("ALTER TABLE {} ADD {} {}", sql_name, SqlName(column.name),
                     column.native_type);
}

std::string Database::CreateScratch(const ScratchTable& table) const {
  return fmt::format("CREATE TEMPORARY TABLE {} ({})", table.name,
                     ScratchDefinitions(table.columns));
}

std::string Database::UpdateFrom(const std::string& table, const std::string& scratch,
                                 std::span<const std::string> columns, const std::string& condition,
                                 const Merge& merge) const {
  std::vector<std::string> assignments;
  for (const std::string& name : columns)
    assignments.push_back(fmt::format("{0} = s.{0}", SqlName(name)));
  return fmt::format("UPDATE{} {} AS t SET {} FROM {} AS s WHERE {}", merge.verb_suffix, table,
                     Join(assignments, ", "), scratch, condition);
}

std::string Database::Constant(const Column& value) const {
  const std::string text = RenderValue(value, 0).value_or("");
  return value.type.kind == Kind::kBoolean || (value.type.IsNumber() && IsDigit(text.back()))
             ? text
             : Enclose(text, '\'');
}

std::string Database::Condition(const Limit& limit) const {
  const std::string name = SqlName(limit.column.name);
  if (limit.value.IsNull(0)) return name + " IS NULL";
  if (limit.test == Limit::Test::kEquals || limit.column.type.IsDate() ||
      limit.value.type.IsNumber())
    return fmt::format("{} {} {}", name, limit.Operator(), Constant(limit.value));
  // Only dates in ISO spelling sort as text. A day must not sort before its own midnight.
  std::string bound = RenderValue(limit.value, 0).value_or("");
  if (const size_t midnight = bound.find(" 00:00:00");
      midnight != std::string::npos && !bound.contains('.'))
    bound.resize(midnight);
  return fmt::format("{0} LIKE '____-__-__%' AND REPLACE({0}, 'T', ' ') {1} '{2}'", name,
                     limit.Operator(), bound);
}

void Database::Savepoint(SavepointStep step) {
  if (step == SavepointStep::kKeep) Execute("RELEASE SAVEPOINT wharf");
  Execute(step == SavepointStep::kUndo ? "ROLLBACK TO SAVEPOINT wharf" : "SAVEPOINT wharf");
}

std::vector<int64_t> Database::ReadIntegers(const std::string& sql) {
  std::vector<int64_t> numbers;
  Read(sql, [&](std::span<const std::optional<std::string_view>> row) {
    if (const std::optional<std::string_view> text = row.front())
      numbers.push_back(std::stoll(std::string(*text)));
  });
  return numbers;
}

}  // namespace wharf
