#pragma once

// Arrow's readers and writers turn a failure of their input or output into one of their own, so
// that a lost connection would pass for a damaged file.

#include <exception>
#include <utility>

#include "formats/format.h"

namespace wharf {

/// The same, but `WithTrueCause` hears of its failures.
InputFile Watched(InputFile file);
Output Watched(Output output);

/// The last failure of something watched on this thread.
std::exception_ptr& WatchedFailure();

/// Runs `action`. If that fails after something watched has, the latter's error is thrown.
template <typename Action>
auto WithTrueCause(Action action) {
  WatchedFailure() = nullptr;
  try {
    return action();
  } catch (...) {
    if (WatchedFailure()) std::rethrow_exception(WatchedFailure());
    throw;
  }
}

}  // namespace wharf
