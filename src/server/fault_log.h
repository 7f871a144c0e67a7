#pragma once

#include "base/error.h"

namespace wharf::server {

/// Prints it with the time, if standard error can take it: that may lie on the disk that is full.
void LogFault(const Error& error);

}  // namespace wharf::server
