#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace wharf {

/// An expression of `--when` as a condition for `RowFilter`. Throws `Code::kUsage` if it is not
/// one. `job_start`, in seconds since 1970, is what §jobStartTime stands for, if it may be used.
std::string WhenAsSql(std::string_view expression, std::optional<int64_t> job_start = std::nullopt);

}  // namespace wharf
