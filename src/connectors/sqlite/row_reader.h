#pragma once

#include "connectors/sql/database.h"
#include "connectors/sqlite/handle.h"

namespace wharf::sqlite {

/// Has the contract of `Database::Read`. In a column that `takes_bytes`, blobs come as they are.
void ReadRows(const Handle& handle, const std::string& sql, const RowReader& read,
              std::vector<bool> takes_bytes = {});

}  // namespace wharf::sqlite
