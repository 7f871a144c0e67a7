#include "types/currency.h"

#include <algorithm>

#include "base/strings.h"

namespace wharf {
namespace {

std::string_view TrimSpaces(std::string_view text) {
  text = Trim(text);
  for (const std::string_view space : {"\u00A0", "\u202F"}) {
    if (text.starts_with(space)) text.remove_prefix(space.size());
    if (text.ends_with(space)) text.remove_suffix(space.size());
  }
  return text;
}

/// Takes a plus or minus off `text`, unless `sign` shows that there has been one.
void TakeSign(std::string_view& text, char& sign) {
  for (const std::string_view mark : {"+", "-", "\u2212"}) {
    if (sign != 0 || !text.starts_with(mark)) continue;
    sign = mark == "+" ? '+' : '-';
    text = TrimSpaces(text.substr(mark.size()));
  }
}

}  // namespace

Currencies::Currencies(std::vector<std::string> signs) : signs_(std::move(signs)) {
  std::erase(signs_, "");
  std::ranges::stable_sort(signs_, std::greater(), &std::string::size);
}

bool Currencies::AppendNumber(std::string_view text, Buffer& out) const {
  text = TrimSpaces(text);
  char sign = 0;
  if (text.starts_with('(') && text.ends_with(')')) {
    sign = '-';
    text = TrimSpaces(text.substr(1, text.size() - 2));
  }
  TakeSign(text, sign);
  const auto currency = std::ranges::find_if(signs_, [&](const std::string& candidate) {
    return text.starts_with(candidate) || text.ends_with(candidate);
  });
  if (currency == signs_.end()) return false;
  text = TrimSpaces(text.substr(text.starts_with(*currency) ? currency->size() : 0,
                                text.size() - currency->size()));
  TakeSign(text, sign);
  if (text.empty() || !(IsDigit(text.front()) || text.front() == '.' || text.front() == ','))
    return false;
  if (sign == '-') out.Append(sign);
  out.Append(text);
  return true;
}

}  // namespace wharf
