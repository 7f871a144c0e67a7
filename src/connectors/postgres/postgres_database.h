#pragma once

#include <memory>
#include <string>

#include "connectors/sql/database.h"

namespace wharf {

/// Starts connecting to the postgresql:// `url`, and returns at once.
std::unique_ptr<Database> ConnectPostgres(const std::string& url, const ExportRequest& request);

}  // namespace wharf
