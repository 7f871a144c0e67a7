#pragma once

#include <string>

#include "connectors/odbc/handle.h"
#include "types/column.h"

namespace wharf::odbc {

/// How the values of one column reach the server.
struct Parameter {
  /// SQL_C_CHAR for the standard text of a value that is all ASCII, SQL_C_WCHAR for any other text,
  /// SQL_C_BINARY, SQL_C_DOUBLE or SQL_C_BIT.
  SQLSMALLINT c_type = SQL_C_CHAR;
  SQLSMALLINT sql_type = SQL_VARCHAR;
  /// 0 for the length of the longest value.
  size_t size = 0;
  SQLSMALLINT digits = 0;
  /// What stands for it in a statement.
  std::string marker = "?";

  /// Text for the server to parse, which no driver has a reason to touch; bytes go as they are.
  static Parameter AsText(const FieldType& type);

  /// The bytes of each value in `c_type`, stored as text is.
  Column Encode(const Column& column) const;
};

}  // namespace wharf::odbc
