#include "connectors/sql/table.h"

#include <algorithm>

#include "base/error.h"
#include "base/strings.h"

namespace wharf {
namespace {

/// Takes the part before the next dot, or a quoted one, off the front of `text`.
std::string TakePart(std::string_view& text) {
  size_t end = 1;
  while (text.starts_with('"') && (end = text.find('"', end)) != std::string_view::npos) {
    if (text.substr(++end).starts_with('"')) {
      ++end;
    } else if (end == text.size() || text[end] == '.') {
      std::string part = ReplaceAll(text.substr(1, end - 2), "\"\"", "\"");
      text.remove_prefix(end);
      return part;
    }
  }
  std::string part(text.substr(0, text.find('.')));
  text.remove_prefix(part.size());
  return part;
}

}  // namespace

TableName TableName::Parse(std::string_view text) {
  // It may hold a password, which every message about the table would repeat.
  if (text.contains("://")) throw Error(Code::kUsage, "--table takes a name, not a URL");
  std::string_view rest = text;
  TableName table = {.name = TakePart(rest)};
  if (!rest.empty() && !table.name.empty()) {
    rest.remove_prefix(1);
    table.schema = std::exchange(table.name, TakePart(rest));
  }
  if (table.name.empty() || !rest.empty()) {
    throw Error(Code::kUsage, "--table takes NAME or SCHEMA.NAME, not {}", Quoted(text))
        .Hint("put double quotes around a name that holds a dot");
  }
  return table;
}

bool Table::RefersToItself() const { return std::ranges::any_of(references, &Reference::is_own); }

bool Table::IsReferencedByOthers() const {
  return !std::ranges::all_of(references, &Reference::is_own);
}

std::string SqlName(std::string_view name) {
  if (name.contains('\0'))
    throw Error(Code::kInvalidData, "the name {} holds a NUL character", Quoted(name));
  return Enclose(name, '"');
}

std::string SqlNames(std::span<const std::string> names, std::string_view prefix) {
  std::vector<std::string> quoted;
  for (const std::string& name : names) quoted.push_back(std::string(prefix) + SqlName(name));
  return Join(quoted, ", ");
}

std::string ScratchDefinitions(std::span<const TargetColumn> columns) {
  std::vector<std::string> definitions;
  for (const TargetColumn& column : columns) {
    definitions.push_back(SqlName(column.name) + " " +
                          (column.scratch_type.empty() ? column.native_type : column.scratch_type));
  }
  return Join(definitions, ", ");
}

std::vector<std::string> NamesOf(std::span<const TargetColumn> columns) {
  std::vector<std::string> names;
  for (const TargetColumn& column : columns) names.push_back(column.name);
  return names;
}

}  // namespace wharf
