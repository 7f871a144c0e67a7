#pragma once

#include <string>
#include <string_view>

#include "connectors/sql/table.h"

namespace wharf::odbc {

std::string QualifiedName(const TableName& name);
/// `text` as a string of standard SQL.
std::string Literal(std::string_view text);
std::string UpperAscii(std::string text);

}  // namespace wharf::odbc
