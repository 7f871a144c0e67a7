#pragma once

// A full disk, which libraries and other programs each report in words of their own.

#include <filesystem>
#include <string_view>

#include "base/error.h"

namespace wharf {

/// Whether the file system of `path` has less than a mebibyte left. False if there is no such path.
bool IsDiskFull(const std::filesystem::path& path);

/// What a write to `place` would have thrown.
Error NoRoomFor(std::string_view place);
bool IsForLackOfRoom(const Error& error);

}  // namespace wharf
