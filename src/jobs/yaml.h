#pragma once

#include "catalog/json.h"

namespace wharf {

/// Scalars are texts, but for `true`, `false` and null, so `007` and `1.10` keep their spelling.
/// Throws `Code::kUsage`.
Json ParseYaml(const std::string& text);

std::string ToYaml(const Json& json);

}  // namespace wharf
