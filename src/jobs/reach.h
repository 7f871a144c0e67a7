#pragma once

// What a user of the server can get at.

#include "jobs/places.h"

namespace wharf {

/// The server's `--allow-path`, as of its last start. They are absolute.
std::vector<std::string> AllowedFolders(Catalog& catalog);
void SetAllowedFolders(Catalog& catalog, const std::vector<std::string>& folders);

/// The folder in which a glob starts; any other path as it is.
std::string BeforeWildcards(const std::string& path);

/// Throws `Code::kForbidden` unless `location` is a path or glob in one of the `folders` that
/// takes in no part of WHARF_HOME.
void RequireAllowedPath(const Catalog& catalog, const std::string& location,
                        const std::vector<std::string>& folders);

/// Throws `Code::kForbidden` unless the caller may use all that a stored definition leads to.
void RequireReach(Catalog& catalog, const Caller& caller, const Object& object);

/// `location` with `rest` after its path, where that cannot lead anywhere but below it.
std::string Below(const std::string& location, const std::string& rest);

}  // namespace wharf
