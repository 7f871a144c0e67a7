#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace wharf {

/// Replaces `${env:NAME}` and `${file:PATH}`. What lands in a URL's password is percent-encoded,
/// so a password may hold any character.
std::string ExpandPlaceholders(std::string_view location);

/// Replaces each placeholder by what `replace` makes of its kind, "env" or "file", and its name.
std::string ReplacePlaceholders(
    std::string_view text,
    const std::function<std::string(std::string_view kind, const std::string& name)>& replace);

/// A placeholder that stands for `secret` in this process, and that nobody can guess. No other
/// thread may be expanding any.
std::string PlaceholderFor(std::string secret);

/// A secret kept in a file: its content without the final line break.
std::string ReadSecretFile(const std::string& path);

/// Where a URL's query starts: the first `?` that a setting's name and `=` follow, else its end.
size_t FindQuery(std::string_view url, size_t from = 0);

/// A URL with its password taken out of the user part.
struct SeparatedUrl {
  std::string url;
  std::optional<std::string> password;
};

/// People paste passwords without encoding them, so one may hold `@`, `/`, `?` or `#`. Parsed by
/// the letter, a piece of it would be taken for the host, looked up and printed.
SeparatedUrl SeparatePassword(std::string_view url);

/// Each driver has its own names, so this errs towards yes.
bool IsSecretOdbcSetting(std::string_view name, std::string_view value);

/// `text` with `***` for the password of a URL in it, and for the value of any `password=`,
/// `token=` or similar setting. Whatever a user typed goes through this before it is shown.
std::string MaskSecrets(std::string_view text);

}  // namespace wharf
