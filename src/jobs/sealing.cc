#include "jobs/sealing.h"

#include "base/secrets.h"
#include "base/strings.h"
#include "base/url_parts.h"
#include "catalog/vault.h"
#include "jobs/places.h"

namespace wharf {
namespace {

constexpr std::string_view kMask = "***";

/// Under `texts`, what was given for each masked field; under `values`, each placeholder's.
Json SecretsOf(const Catalog& catalog, const Object& object) {
  return object.secrets.empty() ? Json::object()
                                : Json::parse(Decrypt(catalog.home(), object.secrets));
}

std::string KeyOf(const std::string& field, const std::string& shown) {
  return field + " " + shown;
}
std::string Spelled(std::string_view kind, const std::string& name) {
  return fmt::format("${{{}:{}}}", kind, name);
}

/// Placeholders are no secret, so a text stays as it is if it has no other.
std::string Masked(const std::string& field, const std::string& text) {
  const std::string bare =
      ReplacePlaceholders(text, [](auto, const auto&) { return std::string(kMask); });
  const bool is_secret = field == "password" || field == "token";
  std::string masked = is_secret ? std::string(kMask) : MaskSecrets(bare);
  // The path of a webhook is often its only secret.
  if (const std::string lower = LowerAscii(masked);
      lower.starts_with("http://") || lower.starts_with("https://")) {
    const size_t path = masked.find_first_of("/?", masked.find("://") + 3);
    if (path != std::string::npos) masked.replace(path + 1, std::string::npos, kMask);
  }
  return masked == bare ? text : masked;
}

class Sealer {
 public:
  Sealer(const Caller& caller, Json earlier, bool looks_up)
      : caller_(caller), earlier_(std::move(earlier)), looks_up_(looks_up) {}

  void Seal(const std::string& field, Json& value) {
    std::string text = ScalarText(value, field);
    std::string shown = text;
    const Json& kept = MemberOf(MemberOf(earlier_, "texts"), KeyOf(field, text));
    if (kept.is_string()) {
      text = kept;
    } else if (shown = Masked(field, text); shown == text && text.contains(kMask)) {
      throw Error(Code::kUsage, "{} has {} in place of a secret", field, kMask)
          .Hint("give the secret again");
    }
    if (shown != text) {
      Json& known = secrets_["texts"][KeyOf(field, shown)];
      if (!known.is_null() && known != text)
        throw Error(Code::kUsage, "two of its locations differ only in a secret")
            .Hint("save them as connections");
      known = text;
    }
    if (looks_up_)
      ReplacePlaceholders(text, [&](std::string_view kind, const std::string& name) {
        return Keep(Spelled(kind, name));
      });
    value = shown;
  }

  const Json& secrets() const { return secrets_; }

 private:
  std::string Keep(const std::string& placeholder) {
    Json value = MemberOf(MemberOf(earlier_, "values"), placeholder);
    try {
      if (!caller_.IsLocal())
        throw Error(Code::kForbidden, "placeholders can be saved only from the command line");
      value = PercentEncode(ExpandPlaceholders(placeholder));
    } catch (const Error&) {
      if (value.is_null()) throw;
    }
    secrets_["values"][placeholder] = value;
    return "";
  }

  const Caller& caller_;
  Json earlier_;
  bool looks_up_;
  Json secrets_ = Json::object();
};

}  // namespace

bool Seal(Catalog& catalog, const Caller& caller, Object& object, const Object& earlier) {
  Json& definition = object.definition;
  const bool is_connection = object.kind == ObjectKind::kConnection;
  const bool goes_elsewhere =
      is_connection && MemberOf(earlier.definition, "url") != definition["url"];
  Json before = Json::object();
  try {
    before = SecretsOf(catalog, earlier);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): they must then be given again.
  }
  Sealer sealer(caller, goes_elsewhere ? Json() : before, is_connection);
  for (const auto& field : definition.items()) {
    if (is_connection && field.key() != "description") sealer.Seal(field.key(), field.value());
  }
  for (const PlaceField& place : PlacesOf(object.kind, definition)) {
    if (place.value->is_string() && !IsLocalPath(*place.value))
      sealer.Seal(place.name, *place.value);
  }
  object.secrets =
      sealer.secrets().empty() ? "" : Encrypt(catalog.home(), ToText(sealer.secrets()));
  return sealer.secrets() == before;
}

std::string Unseal(const Catalog& catalog, const Object& object, const std::string& field,
                   const std::string& shown) {
  const Json secrets = SecretsOf(catalog, object);
  return ReplacePlaceholders(
      TextOf(MemberOf(secrets, "texts"), KeyOf(field, shown), shown),
      [&](std::string_view kind, const std::string& name) {
        const Json& value = MemberOf(MemberOf(secrets, "values"), Spelled(kind, name));
        return value.is_null() ? Spelled(kind, name)
                               : PlaceholderFor(PercentDecode(value.get<std::string>()));
      });
}

std::string LocationOf(const Catalog& catalog, const Object& connection) {
  const auto field = [&](const std::string& name) {
    return Unseal(catalog, connection, name, TextOf(connection.definition, name));
  };
  std::string url = field("url");
  if (url.starts_with("${")) url = ExpandPlaceholders(url);
  const bool has_token = connection.definition.contains("token");
  const std::string user = ExpandPlaceholders(field(has_token ? "token-name" : "user"));
  const std::string password = ExpandPlaceholders(field(has_token ? "token" : "password"));
  if (user.empty() && password.empty()) return url;
  if (LowerAscii(url).starts_with("odbc:")) {
    if (!user.empty()) url += ";UID=" + PlaceholderFor(user);
    return password.empty() ? url : url + ";PWD=" + PlaceholderFor(password);
  }
  if (!url.contains("://"))
    throw Error(Code::kUsage, "the connection {} is a path, which has no user or password",
                connection.name());
  const SeparatedUrl own = SeparatePassword(ExpandPlaceholders(url));
  url = own.url;
  const UrlParts parts = UrlParts::Of(url);
  std::string login = user.empty() ? std::string(parts.User()) : PercentEncode(user, "-._");
  if (const std::string secret = password.empty() ? own.password.value_or("") : password;
      !secret.empty())
    login += ":" + PercentEncode(secret);
  url.replace(url.find("://") + 3, parts.login.size(), login + "@");
  return has_token ? url + (FindQuery(url) == url.size() ? "?" : "&") + "auth=token" : url;
}

}  // namespace wharf
