#pragma once

// The forms that option values take. Each parser returns false for text that is not of its form.

#include <algorithm>
#include <span>
#include <string>
#include <string_view>

#include "base/strings.h"
#include "engine/request.h"

namespace wharf {

bool ParseValue(const std::string& text, bool& out);
bool ParseValue(const std::string& text, std::string& out);
/// Any text, even an empty one.
bool ParseValue(const std::string& text, std::optional<std::string>& out);
bool ParseValue(const std::string& text, std::vector<std::string>& out);
bool ParseValue(const std::string& text, std::optional<uint64_t>& out);
bool ParseValue(const std::string& text, std::chrono::milliseconds& out);
bool ParseValue(const std::string& text, std::optional<RowLimit>& out);
/// One ASCII character other than a line break, or "tab", "space", "\t", "\x01" or "\001".
bool ParseValue(const std::string& text, std::optional<char>& out);
/// "a=b", or several with commas between. Adds to `out`.
bool ParseValue(const std::string& text, std::vector<ColumnSetting>& out);

/// Names with commas between; one that holds a comma goes in double quotes. Adds to `out`.
bool ParseNames(const std::string& text, std::vector<std::string>& out);

/// "a=1/b=2", spelled as the names of the folders are.
bool ParsePartition(const std::string& text, std::vector<ColumnSetting>& out);

/// One of `names`, which are in the order of the enumerators.
template <typename Enum>
bool ParseChoice(const std::string& text, std::span<const std::string_view> names, Enum& out) {
  const auto found = std::ranges::find(names, LowerAscii(text));
  if (found == names.end()) return false;
  out = static_cast<Enum>(found - names.begin());
  return true;
}

}  // namespace wharf
