#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/buffer.h"

namespace wharf {

/// The signs and codes that may stand before or after a number.
class Currencies {
 public:
  explicit Currencies(std::vector<std::string> signs);

  /// If `text` is an amount such as -$5, $ -5, 5 EUR or ($5), appends its number and returns true.
  bool AppendNumber(std::string_view text, Buffer& out) const;

 private:
  std::vector<std::string> signs_;  ///< The longest first, so that US$ goes before $.
};

}  // namespace wharf
