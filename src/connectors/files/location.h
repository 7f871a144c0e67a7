#pragma once

#include <string>
#include <string_view>

#include "connectors/storage/storage.h"

namespace wharf {

/// Whether URLs with this scheme, in lower case, name files.
bool IsStoreScheme(std::string_view scheme);

/// What comes before "://", in lower case; empty for a path.
std::string SchemeOf(std::string_view location);

/// A local path, or a URL whose scheme is a store's. Contacts nobody.
Location Locate(const std::string& location);

}  // namespace wharf
