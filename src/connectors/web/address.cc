#include "connectors/web/address.h"

#include <algorithm>

#include "base/error.h"
#include "base/secrets.h"
#include "base/strings.h"
#include "base/url_parts.h"

namespace wharf::web {

Address Address::Parse(const std::string& url, const std::string& password_file,
                       std::span<const std::string_view> known, std::string_view form) {
  const auto malformed = [&](std::string_view fault) {
    return Error(Code::kUsage, "the target's URL has {}", fault)
        .Hint(fmt::format("the form is {}, with other characters percent-encoded", form));
  };
  const SeparatedUrl separated = SeparatePassword(url);
  const UrlParts parts = UrlParts::Of(separated.url);
  Address address = {.host = parts.endpoint,
                     .is_plain = parts.scheme.ends_with("+http"),
                     .user = PercentDecode(parts.User()),
                     .password = password_file.empty() ? separated.password.value_or("")
                                                       : ReadSecretFile(password_file)};
  for (const auto& [name, value] : SettingsOf(parts.query)) {
    if (!value || (!std::ranges::contains(known, name) && name != "ca" && name != "timeout"))
      throw malformed("a setting that is not known");
    address.settings[name] = *value;
  }

  for (const std::string& step : Split(parts.path, '/')) {
    if (!step.empty()) address.path.push_back(PercentDecode(step));
  }
  if (address.host.empty() || address.path.empty()) throw malformed("a part missing");
  return address;
}

std::string Address::Setting(const std::string& name, const std::string& usual) const {
  const auto found = settings.find(name);
  return found == settings.end() ? usual : found->second;
}

std::string Address::Origin(std::string_view usual_port) const {
  const bool adds_port = !usual_port.empty() && host == HostWithoutPort();
  return fmt::format("{}://{}{}{}", is_plain ? "http" : "https", host, adds_port ? ":" : "",
                     adds_port ? usual_port : "");
}

std::string Address::HostWithoutPort() const { return HostOf(host); }

}  // namespace wharf::web
