#pragma once

#include "connectors/mysql/connection.h"
#include "connectors/sql/snapshot.h"

namespace wharf::mysql {

/// In backticks, which every SQL mode takes.
std::string Backquoted(const std::string& name);

/// Both give `from`, and columns with the expressions that they need as text.
Selection DescribeTable(Connection& connection, const TableName& name);
Selection DescribeQuery(Connection& connection, const std::string& query);

}  // namespace wharf::mysql
