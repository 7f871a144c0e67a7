#include "connectors/odbc/names.h"

#include "base/strings.h"

namespace wharf::odbc {

std::string QualifiedName(const TableName& name) {
  return name.schema.empty() ? SqlName(name.name) : SqlName(name.schema) + "." + SqlName(name.name);
}

std::string Literal(std::string_view text) { return Enclose(text, '\''); }

std::string UpperAscii(std::string text) {
  for (char& c : text) {
    if (c >= 'a' && c <= 'z') c = static_cast<char>(c - 'a' + 'A');
  }
  return text;
}

}  // namespace wharf::odbc
