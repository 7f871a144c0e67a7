#pragma once

#include <optional>

#include "connectors/sql/database.h"

namespace wharf {

/// How to load `table`, or make the table `name` where it is absent or to be recreated.
Recipe ChooseRecipe(Database& database, const TableName& name, const std::optional<Table>& table,
                    const ExportRequest& request, const LoadSpec& spec);

}  // namespace wharf
