#include "connectors/object_store/store_url.h"

#include <algorithm>
#include <cstdlib>

#include "base/error.h"
#include "base/secrets.h"
#include "base/strings.h"

namespace wharf::store {

StoreUrl::StoreUrl(const std::string& url) {
  SeparatedUrl separated = SeparatePassword(url);
  password = std::move(separated.password);
  std::string_view rest = separated.url;
  query = rest.substr(FindQuery(rest));
  rest.remove_suffix(query.size());
  scheme = LowerAscii(rest.substr(0, rest.find("://")));
  rest.remove_prefix(scheme.size() + 3);
  host = rest.substr(0, rest.find('/'));
  path = rest.substr(std::min(host.size() + 1, rest.size()));
  if (const size_t at = host.rfind('@'); at != std::string::npos) {
    user = PercentDecode(host.substr(0, at));
    host.erase(0, at + 1);
  }
  if (host.empty() && scheme != "hdfs")
    throw Error(Code::kUsage, "a {}:// URL needs the name of a bucket or container", scheme);
  const std::string whole = '/' + path;
  if (whole.contains("//") || (whole + '/').contains("/./") || (whole + '/').contains("/../"))
    throw Error(Code::kUsage, "the path of a {}:// URL cannot have an empty part, . or ..", scheme);
}

std::vector<std::pair<std::string, std::string>> StoreUrl::Settings() const {
  std::vector<std::pair<std::string, std::string>> settings;
  if (query.empty()) return settings;
  for (const std::string& setting : Split(query.substr(1), '&')) {
    const size_t equals = std::min(setting.find('='), setting.size());
    settings.emplace_back(setting.substr(0, equals),
                          PercentDecode(setting.substr(std::min(equals + 1, setting.size()))));
  }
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
