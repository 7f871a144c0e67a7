#pragma once

#include "engine/request.h"

namespace wharf {

enum class System : uint8_t {
  kFiles,
  kExtract,
  kPostgres,
  kMysql,
  kSqlite,
  kOdbc,
  kHive,
  kTableau,
  kPowerBi,
  kMaprDb
};

constexpr bool IsService(System system) { return system >= System::kTableau; }

/// Throws for an option that was given and would mean nothing to a target of this system.
void RefuseForeignOptions(System target, const ExportRequest& request);

}  // namespace wharf
