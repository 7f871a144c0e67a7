#pragma once

#include <thread>

#include "engine/progress.h"

namespace wharf::cli {

/// While it lives, shows a run that takes more than a moment on standard error, if that is a
/// terminal. It leaves the line empty.
class ProgressBar {
 public:
  explicit ProgressBar(const Progress& progress);

 private:
  std::jthread painter_;
};

}  // namespace wharf::cli
