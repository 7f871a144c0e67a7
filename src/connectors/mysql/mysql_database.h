#pragma once

#include <memory>
#include <string>

#include "connectors/sql/database.h"

namespace wharf {

/// The server at a mysql:// or mariadb:// `url`. It is first contacted to open a table.
std::unique_ptr<Database> ConnectMysql(const std::string& url, const ExportRequest& request);

}  // namespace wharf
