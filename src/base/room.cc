#include "base/room.h"

#include <system_error>

#include "base/units.h"

namespace wharf {
namespace {

std::string NoSpace() { return std::make_error_code(std::errc::no_space_on_device).message(); }

}  // namespace

bool IsDiskFull(const std::filesystem::path& path) {
  std::error_code unknown;
  const std::filesystem::space_info space = std::filesystem::space(path, unknown);
  // Some file systems tell no size at all.
  return !unknown && space.capacity > 0 && space.available < kMiB;
}

Error NoRoomFor(std::string_view place) {
  return {Code::kIo, "cannot write {}: {}", place, NoSpace()};
}

bool IsForLackOfRoom(const Error& error) { return error.cause().contains(NoSpace()); }

}  // namespace wharf
