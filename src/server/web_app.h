#pragma once

#include <optional>

#include "server/http.h"

namespace wharf::server {

/// The files that the build of web/ has packed: for each a line with its path and the sizes of its
/// content and of that in gzip, and then those two.
extern const std::string_view kWebAppPack;

/// A file of the web app, or for the path of one of its pages its HTML. Nothing for other requests.
std::optional<Response> WebAppFile(const Request& request);

}  // namespace wharf::server
