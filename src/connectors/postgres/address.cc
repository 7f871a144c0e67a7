#include "connectors/postgres/address.h"

#include <libpq-fe.h>

#include <memory>

#include "base/error.h"
#include "base/secrets.h"

namespace wharf::postgres {

Address Address::Parse(const std::string& url, const std::string& password_file) {
  const SeparatedUrl separated = SeparatePassword(url);
  const std::string usual_scheme = "postgresql" + separated.url.substr(separated.url.find("://"));
  // Where the password is in a malformed URL cannot be known, so no part of it is quoted.
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> options(
      PQconninfoParse(usual_scheme.c_str(), nullptr), PQconninfoFree);
  if (options == nullptr) {
    throw Error(Code::kUsage,
                "the PostgreSQL URL is malformed, or has a setting that libpq does not know")
        .Hint(
            "the form is postgresql://user@host:port/database?setting=value, with other characters "
            "percent-encoded");
  }
  Address address;
  for (const PQconninfoOption* option = options.get(); option->keyword != nullptr; ++option) {
    if (option->val != nullptr) address.settings[option->keyword] = option->val;
  }
  if (separated.password) address.settings["password"] = *separated.password;
  if (!password_file.empty()) address.settings["password"] = ReadSecretFile(password_file);
  address.settings["client_encoding"] = "UTF8";
  address.settings.emplace("fallback_application_name", "wharf");
  return address;
}

std::string Address::Name() const {
  const auto part = [&](const char* before, const char* keyword, const char* after) {
    const auto found = settings.find(keyword);
    return found == settings.end() ? "" : before + found->second + after;
  };
  return "postgresql://" + part("", "user", "@") + part("", "host", "") + part(":", "port", "") +
         part("/", "dbname", "") + part("?service=", "service", "");
}

}  // namespace wharf::postgres
