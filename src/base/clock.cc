#include "base/clock.h"

#include <fmt/chrono.h>

#include "base/file.h"
#include "base/settings.h"

namespace wharf {

Time CurrentTime() {
  static const std::string kFile = Variable("WHARF_CLOCK");
  if (!kFile.empty()) return Time(std::chrono::seconds(std::stoll(ReadFile(kFile))));
  return std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
}

std::string IsoTime(Time time) { return fmt::format("{:%FT%T}Z", time); }

}  // namespace wharf
