#pragma once

#include "connectors/sql/database.h"
#include "connectors/sqlite/handle.h"

namespace wharf::sqlite {

/// Has the contract of `Database::Read`.
void ReadRows(const Handle& handle, const std::string& sql, const RowReader& read);

}  // namespace wharf::sqlite
