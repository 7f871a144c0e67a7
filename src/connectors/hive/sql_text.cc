#include "connectors/hive/sql_text.h"

#include "base/error.h"
#include "base/strings.h"

namespace wharf::hive {

std::string Identifier(std::string_view name) {
  if (name.contains("${")) {
    throw Error(Code::kSchemaMismatch, "Hive would take part of the name {} for a variable",
                Quoted(name))
        .Hint("choose another name");
  }
  return Enclose(name, '`');
}

std::string Identifier(const TableName& table) {
  return Identifier(table.schema) + '.' + Identifier(table.name);
}

std::string Literal(std::string_view text) {
  std::string literal = "'";
  for (const char c : text) {
    // The server replaces ${name} before it parses, even between quotes.
    if (static_cast<unsigned char>(c) < ' ' || c == '$' || c == ';') {
      literal += fmt::format("\\{:03o}", c);
      continue;
    }
    if (c == '\'' || c == '\\') literal += '\\';
    literal += c;
  }
  return literal + '\'';
}

std::string PropertyList(const std::map<std::string, std::string>& properties) {
  std::vector<std::string> pairs;
  pairs.reserve(properties.size());
  for (const auto& [name, value] : properties)
    pairs.push_back(Literal(name) + '=' + Literal(value));
  return '(' + Join(pairs, ", ") + ')';
}

}  // namespace wharf::hive
