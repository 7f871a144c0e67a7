#include "server/web_app.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <utility>

#include "base/strings.h"
#include "base/units.h"
#include "catalog/vault.h"

namespace wharf::server {
namespace {

struct PackedFile {
  std::string_view plain;
  std::string_view gzip;
};

std::map<std::string, PackedFile> Unpack(std::string_view pack) {
  std::map<std::string, PackedFile> files;
  const auto take = [&](size_t size) {
    return std::exchange(pack, pack.substr(size)).substr(0, size);
  };
  while (!pack.empty()) {
    const std::vector<std::string> fields = Split(take(pack.find('\n')), ' ');
    take(1);
    files[fields.at(0)] = {take(ParseCount(fields.at(1)).value_or(0)),
                           take(ParseCount(fields.at(2)).value_or(0))};
  }
  return files;
}

/// The first parts of the paths that the app routes.
bool IsPage(const std::string& path) {
  constexpr auto kSections = std::to_array<std::string_view>(
      {"", "files", "objects", "export", "runs", "admin", "tokens", "password"});
  return path.starts_with('/') &&
         std::ranges::contains(kSections, path.substr(1, path.find('/', 1) - 1));
}

/// The libraries of components and of the editor add styles, which the nonce lets in.
Response Page(std::string_view html) {
  const std::string nonce = NewSecret();
  return {200,
          "text/html; charset=utf-8",
          ReplaceAll(html, "WHARF_NONCE", nonce),
          {{"Content-Security-Policy",
            "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-" + nonce +
                "'; img-src 'self'; font-src 'self'; connect-src 'self'; base-uri 'none'; "
                "form-action 'self'; frame-ancestors 'none'"}}};
}

std::string MediaTypeOf(const std::filesystem::path& path) {
  static const std::map<std::string, std::string> kTypes = {{".js", "text/javascript"},
                                                            {".css", "text/css"},
                                                            {".svg", "image/svg+xml"},
                                                            {".woff2", "font/woff2"}};
  const auto found = kTypes.find(path.extension());
  return found == kTypes.end() ? "application/octet-stream" : found->second;
}

}  // namespace

std::optional<Response> WebAppFile(const Request& request) {
  static const std::map<std::string, PackedFile> kFiles = Unpack(kWebAppPack);
  if (request.method != "GET" && request.method != "HEAD") return std::nullopt;
  if (IsPage(request.path)) return Page(kFiles.at("/index.html").plain);
  const auto found = kFiles.find(request.path);
  if (found == kFiles.end() || !request.path.starts_with("/assets/")) return std::nullopt;
  const bool packs = request.Header("accept-encoding").contains("gzip");
  // Its name has a hash of its content.
  Response response = {
      200,
      MediaTypeOf(request.path),
      std::string(packs ? found->second.gzip : found->second.plain),
      {{"Cache-Control", "public, max-age=31536000, immutable"}, {"Vary", "Accept-Encoding"}}};
  if (packs) response.headers.emplace_back("Content-Encoding", "gzip");
  return response;
}

}  // namespace wharf::server
