#pragma once

// How the readers of binary formats report a file that cannot be what it claims.

#include <new>
#include <string_view>

#include "base/error.h"

namespace wharf {

/// Says what is wrong. `Reading` adds the file and its format.
class Damage : public Error {
 public:
  explicit Damage(std::string_view detail) : Error(Code::kInvalidData, "{}", detail) {}
};

[[noreturn]] void ThrowFieldTooLong();
[[noreturn]] void ThrowNestedTooDeep();

/// Rethrows the exception in flight, as a failure of `place`. What a library throws is damage.
[[noreturn]] void BlameFile(std::string_view format, const Place& place);

/// Runs `action`, and puts any failure of it down to `place`, which it may keep up to date.
template <typename Action>
auto Reading(std::string_view format, const Place& place, Action action) {
  try {
    return action();
  } catch (...) {
    BlameFile(format, place);
  }
}

}  // namespace wharf
