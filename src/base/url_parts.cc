#include "base/url_parts.h"

#include <algorithm>

#include "base/secrets.h"
#include "base/strings.h"

namespace wharf {

UrlParts UrlParts::Of(std::string_view url) {
  const size_t scheme_end = url.find("://");
  const std::string_view rest = url.substr(scheme_end + 3);
  const std::string_view place = rest.substr(0, FindQuery(rest));
  const std::string_view authority = place.substr(0, place.find('/'));
  const size_t host = authority.rfind('@') + 1;
  return {.scheme = LowerAscii(url.substr(0, scheme_end)),
          .login = std::string(authority.substr(0, host)),
          .endpoint = std::string(authority.substr(host)),
          .path = std::string(place.substr(std::min(authority.size() + 1, place.size()))),
          .query = std::string(rest.substr(place.size()))};
}

std::vector<UrlSetting> SettingsOf(std::string_view query, char separator) {
  std::vector<UrlSetting> settings;
  for (const std::string& pair : Split(query.substr(query.empty() ? 0 : 1), separator)) {
    if (pair.empty()) continue;
    const size_t equals = pair.find('=');
    settings.push_back({pair.substr(0, equals)});
    if (equals != std::string::npos) settings.back().value = PercentDecode(pair.substr(equals + 1));
  }
  return settings;
}

std::string HostOf(const std::string& endpoint) {
  return endpoint.ends_with(']') ? endpoint : endpoint.substr(0, endpoint.rfind(':'));
}

std::string WithoutBrackets(const std::string& host) {
  return host.starts_with('[') && host.ends_with(']') ? host.substr(1, host.size() - 2) : host;
}

std::string PortOf(const std::string& endpoint) {
  return endpoint.substr(std::min(HostOf(endpoint).size() + 1, endpoint.size()));
}

}  // namespace wharf
