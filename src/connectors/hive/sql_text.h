#pragma once

// Names and values as HiveQL, in which they stay text.

#include <map>
#include <string>
#include <string_view>

#include "connectors/sql/table.h"

namespace wharf::hive {

/// Throws for a name in which the server would replace a variable.
std::string Identifier(std::string_view name);
std::string Identifier(const TableName& table);

std::string Literal(std::string_view text);
/// "('a'='1', 'b'='2')".
std::string PropertyList(const std::map<std::string, std::string>& properties);

}  // namespace wharf::hive
