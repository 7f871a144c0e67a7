#pragma once

#include <mysql.h>

#include <span>
#include <string_view>

namespace wharf::mysql {

/// The bytes for one LOAD DATA LOCAL.
struct Upload {
  std::string_view current;
  std::span<const std::string_view> later;
};

/// Answers the server's requests for a file, whatever its name, from `upload`, which is used up.
/// With null they are refused. The library's own handler would open any path that the server names.
void OfferUpload(MYSQL* handle, Upload* upload);

}  // namespace wharf::mysql
