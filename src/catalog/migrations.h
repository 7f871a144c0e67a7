#pragma once

#include <span>

namespace wharf {

/// The statements that take a catalog from each version to the next. One that has been released is
/// never changed.
std::span<const char* const> Migrations();

}  // namespace wharf
