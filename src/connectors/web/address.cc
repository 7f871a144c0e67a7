#include "connectors/web/address.h"

#include <algorithm>

#include "base/error.h"
#include "base/secrets.h"
#include "base/strings.h"

namespace wharf::web {

Address Address::Parse(const std::string& url, const std::string& password_file,
                       std::span<const std::string_view> known, std::string_view form) {
  const auto malformed = [&](std::string_view fault) {
    return Error(Code::kUsage, "the target's URL has {}", fault)
        .Hint(fmt::format("the form is {}, with other characters percent-encoded", form));
  };
  const SeparatedUrl separated = SeparatePassword(url);
  const size_t start = separated.url.find("://");
  Address address = {.is_plain = LowerAscii(separated.url.substr(0, start)).ends_with("+http"),
                     .password = password_file.empty() ? separated.password.value_or("")
                                                       : ReadSecretFile(password_file)};
  const std::string rest = separated.url.substr(start + 3);
  const size_t query = FindQuery(rest);
  for (const std::string& pair : Split(rest.substr(std::min(query + 1, rest.size())), '&')) {
    if (pair.empty()) continue;
    const std::string name = pair.substr(0, pair.find('='));
    if (name == pair || (!std::ranges::contains(known, name) && name != "ca" && name != "timeout"))
      throw malformed("a setting that is not known");
    address.settings[name] = PercentDecode(pair.substr(name.size() + 1));
  }

  const std::vector<std::string> parts = Split(rest.substr(0, query), '/');
  const std::string authority = parts.empty() ? "" : parts.front();
  const size_t at = authority.rfind('@');
  address.host = authority.substr(at + 1);
  if (at != std::string::npos) address.user = PercentDecode(authority.substr(0, at));
  for (size_t i = 1; i < parts.size(); ++i) {
    if (!parts[i].empty()) address.path.push_back(PercentDecode(parts[i]));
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

std::string Address::HostWithoutPort() const {
  return host.ends_with(']') ? host : host.substr(0, host.rfind(':'));
}

}  // namespace wharf::web
