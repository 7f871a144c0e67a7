#include "base/secrets.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <ranges>

#include "base/error.h"
#include "base/file.h"
#include "base/random_id.h"
#include "base/strings.h"

namespace wharf {
namespace {

constexpr size_t kNone = std::string_view::npos;
constexpr std::array<std::string_view, 8> kSecretSettings = {
    "password=", "passwd=", "pwd=", "secret=", "token=", "_key=", "?sig=", "&sig="};

struct Span {
  size_t begin;
  size_t end;
};

/// Whether `text` reads as "host:port/path" or "host:port,host2", and so holds no password.
bool StartsWithPort(std::string_view after_colon) {
  const size_t end = after_colon.find_first_not_of("0123456789");
  return end != 0 && end != kNone && std::string_view("/?,").contains(after_colon[end]);
}

std::optional<Span> FindPassword(std::string_view url) {
  const size_t scheme = url.find("://");
  if (scheme == kNone) return std::nullopt;
  const size_t user = scheme + 3;
  const size_t colon = url.find_first_of(":/?[", user);
  if (colon == kNone || url[colon] != ':') return std::nullopt;
  // HDFS has no passwords, and its paths often hold a Kerberos name.
  if (EqualsIgnoringAsciiCase(url.substr(0, scheme), "hdfs") &&
      StartsWithPort(url.substr(colon + 1)))
    return std::nullopt;
  size_t at = url.rfind('@', FindQuery(url, colon));
  // What looked like a query may be part of the password.
  if ((at == kNone || at < colon) && !StartsWithPort(url.substr(colon + 1))) at = url.rfind('@');
  if (at == kNone || at < colon) return std::nullopt;
  return Span{colon + 1, at};
}

/// Where the first secret value of an ODBC connection string begins.
size_t FindOdbcSecret(std::string_view text) {
  constexpr std::string_view kPrefix = "odbc:";
  if (!EqualsIgnoringAsciiCase(text.substr(0, kPrefix.size()), kPrefix)) return kNone;
  for (const auto piece : std::views::split(text.substr(kPrefix.size()), ';')) {
    const std::string_view setting(piece);
    const size_t equals = setting.find('=');
    if (equals != kNone &&
        IsSecretOdbcSetting(setting.substr(0, equals), setting.substr(equals + 1)))
      return setting.data() - text.data() + equals + 1;
  }
  return kNone;
}

std::map<std::string, std::string> held_secrets;

struct Placeholder {
  std::string_view before;
  std::string_view kind;
  std::string name;
};

/// Moves `text` past its first placeholder.
std::optional<Placeholder> TakePlaceholder(std::string_view& text) {
  const size_t start = std::min(text.find("${env:"), text.find("${file:"));
  if (start == kNone) return std::nullopt;
  const size_t colon = text.find(':', start);
  const size_t end = text.find('}', start);
  if (end == kNone) throw Error(Code::kUsage, "a ${{env:...}} or ${{file:...}} is not closed");
  const std::string_view whole = std::exchange(text, text.substr(end + 1));
  return Placeholder{whole.substr(0, start), whole.substr(start + 2, colon - start - 2),
                     std::string(whole.substr(colon + 1, end - colon - 1))};
}

std::string LookUp(std::string_view kind, const std::string& name) {
  if (const auto held = held_secrets.find(name); held != held_secrets.end()) return held->second;
  if (kind == "file") return ReadSecretFile(name);
  const char* value = std::getenv(name.c_str());  // NOLINT(concurrency-mt-unsafe): never set.
  if (value == nullptr) throw Error(Code::kUsage, "the environment variable {} is not set", name);
  return value;
}

bool EndsInsidePassword(std::string_view before, std::string_view after) {
  if (!before.contains("://")) return false;
  const std::string lower = LowerAscii(before);
  if (std::ranges::any_of(kSecretSettings, [&](auto name) { return lower.ends_with(name); })) {
    return true;
  }
  const std::string_view user = before.substr(before.find("://") + 3);
  return user.contains(':') && !user.contains('/') && !user.contains('@') && after.contains('@');
}

}  // namespace

size_t FindQuery(std::string_view url, size_t from) {
  for (size_t mark = url.find('?', from); mark != kNone; mark = url.find('?', mark + 1)) {
    size_t end = mark + 1;
    while (end < url.size() && (IsLetter(url[end]) || url[end] == '_' || url[end] == '-')) ++end;
    if (end > mark + 1 && end < url.size() && url[end] == '=') return mark;
  }
  return url.size();
}

std::string ReadSecretFile(const std::string& path) {
  std::string secret = ReadFile(path);
  if (secret.starts_with("\xEF\xBB\xBF")) secret.erase(0, 3);
  while (secret.ends_with('\n') || secret.ends_with('\r')) secret.pop_back();
  return secret;
}

std::string ExpandPlaceholders(std::string_view location) {
  std::string expanded;
  while (const std::optional<Placeholder> next = TakePlaceholder(location)) {
    const std::string value = LookUp(next->kind, next->name);
    expanded += next->before;
    expanded += EndsInsidePassword(expanded, location) ? PercentEncode(value) : value;
  }
  return expanded.append(location);
}

std::string ReplacePlaceholders(
    std::string_view text,
    const std::function<std::string(std::string_view kind, const std::string& name)>& replace) {
  std::string replaced;
  while (const std::optional<Placeholder> next = TakePlaceholder(text))
    replaced.append(next->before).append(replace(next->kind, next->name));
  return replaced.append(text);
}

std::string PlaceholderFor(std::string secret) {
  const std::string name = RandomId() + RandomId();
  held_secrets[name] = std::move(secret);
  return "${env:" + name + "}";
}

SeparatedUrl SeparatePassword(std::string_view url) {
  const std::optional<Span> password = FindPassword(url);
  if (!password) return {std::string(url), std::nullopt};
  return {std::string(url.substr(0, password->begin - 1)).append(url.substr(password->end)),
          PercentDecode(url.substr(password->begin, password->end - password->begin))};
}

bool IsSecretOdbcSetting(std::string_view name, std::string_view value) {
  constexpr auto kWords =
      std::to_array<std::string_view>({"pwd", "pass", "secret", "token", "cred", "key", "auth"});
  const std::string lower = LowerAscii(Trim(name));
  // Oracle takes user/password@server in these two.
  if ((lower == "uid" && value.contains('/')) || (lower == "dbq" && value.contains('@')))
    return true;
  const bool names_method =
      lower == "authentication" || lower == "authenticator" || lower == "authmech";
  return !names_method &&
         std::ranges::any_of(kWords, [&](std::string_view word) { return lower.contains(word); });
}

std::string MaskSecrets(std::string_view text) {
  std::string masked(text);
  if (const std::optional<Span> password = FindPassword(masked)) {
    masked.replace(password->begin, password->end - password->begin, "***");
  }
  // Where such a value ends depends on the system's own quoting, so all that follows goes.
  size_t cut = FindOdbcSecret(masked);
  const std::string lower = LowerAscii(masked);
  for (const std::string_view name : kSecretSettings) {
    const bool is_folder_name = name == "_key=" && !lower.contains("://");
    if (const size_t at = lower.find(name); at != kNone && !is_folder_name) {
      cut = std::min(cut, at + name.size());
    }
  }
  return cut == kNone ? masked : masked.substr(0, cut) + "***";
}

}  // namespace wharf
