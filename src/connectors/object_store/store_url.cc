#include "connectors/object_store/store_url.h"

#include <algorithm>
#include <cstdlib>

#include "base/error.h"
#include "base/secrets.h"
#include "base/strings.h"
#include "base/url_parts.h"

namespace wharf::store {

StoreUrl::StoreUrl(const std::string& url) {
  SeparatedUrl separated = SeparatePassword(url);
  password = std::move(separated.password);
  const UrlParts parts = UrlParts::Of(separated.url);
  scheme = parts.scheme;
  user = PercentDecode(parts.User());
  host = parts.endpoint;
  path = parts.path;
  query = parts.query;
  if (host.empty() && scheme != "hdfs")
    throw Error(Code::kUsage, "a {}:// URL needs the name of a bucket or container", scheme);
  const std::string whole = '/' + path;
  if (whole.contains("//") || (whole + '/').contains("/./") || (whole + '/').contains("/../"))
    throw Error(Code::kUsage, "the path of a {}:// URL cannot have an empty part, . or ..", scheme);
}

std::vector<std::pair<std::string, std::string>> StoreUrl::Settings() const {
  std::vector<std::pair<std::string, std::string>> settings;
  for (const auto& [name, value] : SettingsOf(query))
    settings.emplace_back(name, value.value_or(""));
  return settings;
}

std::optional<std::string> StoreUrl::Setting(std::string_view name) const {
  for (const auto& [known, value] : Settings()) {
    if (known == name) return value;
  }
  return std::nullopt;
}

std::string StoreUrl::WithoutPath(std::string_view as_scheme) const {
  return fmt::format("{}://{}{}{}", as_scheme, user.empty() ? "" : PercentEncode(user, "-._") + '@',
                     host, query);
}

std::string FromEnvironment(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): set only at the start.
    if (value != nullptr && *value != '\0') return value;
  }
  return "";
}

}  // namespace wharf::store
