#include "connectors/files/location.h"

#include <algorithm>
#include <array>

#include "base/arrow_module.h"
#include "base/cancel.h"
#include "base/strings.h"
#include "connectors/storage/local_storage.h"

namespace wharf {

bool IsStoreScheme(std::string_view scheme) {
  constexpr auto kSchemes =
      std::to_array<std::string_view>({"s3", "s3a", "s3n", "gs", "abfs", "abfss", "hdfs"});
  return std::ranges::contains(kSchemes, scheme);
}

std::string SchemeOf(std::string_view location) {
  const size_t end = location.find("://");
  if (end == std::string_view::npos || location.substr(0, end).contains('/')) return "";
  return LowerAscii(location.substr(0, end));
}

Location Locate(const std::string& location) {
  Location found = {LocalStorage(), location};
  if (IsStoreScheme(SchemeOf(location))) {
    ArrowModuleFunction<void(const std::string&, void (*)(), Location&)>("WharfOpenObjectStore")(
        location, ThrowIfStopRequested, found);
  }
  return found;
}

}  // namespace wharf
