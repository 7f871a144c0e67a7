#pragma once

#include "connectors/odbc/parameter.h"
#include "types/target_column.h"

namespace wharf::odbc::oracle {

/// A column's type as ALL_TAB_COLS gives it.
struct StoredType {
  /// DATA_TYPE, such as "VARCHAR2" or "TIMESTAMP(6) WITH TIME ZONE".
  std::string name;
  /// The most characters if `counts_characters`, else the most bytes.
  int length = 0;
  bool counts_characters = false;
  std::optional<int> precision;
  std::optional<int> scale;
};

/// Sets the types and check of `column`. A database that is not Unicode would replace the
/// characters that it lacks, so it is sent only ASCII.
void DescribeType(const StoredType& stored, bool is_unicode, TargetColumn& column);

/// The column that holds `field` exactly, under its folded name.
TargetColumn NewColumn(const Field& field, bool is_unicode);

/// Dates go as text with their format, so that no session setting has a say.
Parameter ParameterFor(const TargetColumn& column);

bool IsLargeObject(std::string_view type_name);

}  // namespace wharf::odbc::oracle
