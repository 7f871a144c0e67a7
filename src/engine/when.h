#pragma once

#include <string>
#include <string_view>

namespace wharf {

/// An expression of `--when` as a condition for `RowFilter`. Throws `Code::kUsage` if it is not
/// one.
std::string WhenAsSql(std::string_view expression);

}  // namespace wharf
