#pragma once

#include <fmt/format.h>

#include <random>
#include <string>

namespace wharf {

/// Sixteen random hexadecimal digits, for names that two runs must not share.
inline std::string RandomId() {
  std::random_device device;
  return fmt::format("{:08x}{:08x}", device(), device());
}

}  // namespace wharf
