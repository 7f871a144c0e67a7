#pragma once

#include <optional>

#include "types/target_column.h"

namespace wharf::powerbi {

TargetColumn NewColumn(const Field& field);

/// The column of a table that has it as `data_type`. Nothing for a type that is not known.
std::optional<TargetColumn> OldColumn(const Field& field, const std::string& data_type);

/// Each row as a JSON object.
Column EncodeRows(std::span<const Column> values, std::span<const TargetColumn> columns);

}  // namespace wharf::powerbi
