#pragma once

// Keeps symbolic links from leading a server's user out of the folders that they may reach.

#include <filesystem>

namespace wharf {

/// By their spelling alone. A folder is within itself.
bool IsWithin(const std::filesystem::path& path, const std::filesystem::path& folder);

/// From now on, a path that is spelled as within this absolute `folder` must really lead to a
/// fenced folder, and not to WHARF_HOME. No other thread may be using files.
void Fence(const std::filesystem::path& folder);

/// Throws `Code::kForbidden` for a path that breaks that rule.
void RequireInsideFence(const std::filesystem::path& path);

}  // namespace wharf
