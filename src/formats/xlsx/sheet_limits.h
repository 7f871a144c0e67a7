#pragma once

#include <cstdint>

namespace wharf::xlsx {

constexpr uint32_t kMostRows = 1'048'576;
/// In UTF-16 units.
constexpr uint32_t kLongestText = 32'767;

}  // namespace wharf::xlsx
