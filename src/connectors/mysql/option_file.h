#pragma once

#include <map>
#include <string>
#include <string_view>

namespace wharf::mysql {

/// An option's name as the mysql client's help spells it: `SSL_CA` is `ssl-ca`.
std::string OptionName(std::string_view given);

/// The options in the groups [client] and [wharf] of an option file's text.
///
/// The client library can read such files too, but it passes over `ssl-mode`, and so would connect
/// without the checks that the file asks for.
std::map<std::string, std::string> ParseOptionFile(std::string_view text);

}  // namespace wharf::mysql
