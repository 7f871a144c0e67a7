#pragma once

#include <functional>
#include <span>
#include <string>

#include "connectors/sql/database.h"
#include "engine/digest.h"

namespace wharf {

constexpr std::string_view kChangedRowsHint = "look for a trigger or rule that changes rows";

/// Is given consecutive rows of a table. A value that is not of its column's type is NULL, and
/// among the `findings`.
using ValueReader = std::function<void(std::span<const Column> values, const Findings& findings)>;

/// Reads `columns` from `rows`, which is a table's name and perhaps further clauses. A column that
/// respells its values comes as untyped text.
void ReadValues(Database& database, const std::string& rows, std::span<const TargetColumn> columns,
                const ValueReader& read);

/// Reads every row of `table`.
Digest ReadDigest(Database& database, const std::string& table,
                  std::span<const TargetColumn> columns);

}  // namespace wharf
