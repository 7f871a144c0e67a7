#pragma once

#include <chrono>
#include <string>

namespace wharf {

using Time = std::chrono::sys_time<std::chrono::milliseconds>;

/// The time that schedules, retention and NOW() go by. Where WHARF_CLOCK names a file, it is the
/// seconds since 1970 in that file.
Time CurrentTime();

/// "2025-03-01T10:00:00.000Z".
std::string IsoTime(Time time);

}  // namespace wharf
