#pragma once

#include "catalog/catalog.h"

namespace wharf {

/// Copies what WHARF_HOME holds, as of one moment, into a new folder that can take its place.
void BackUp(Catalog& catalog, const std::filesystem::path& folder);

}  // namespace wharf
