#include "formats/hive_text/syntax.h"

#include <algorithm>

#include "base/error.h"
#include "base/strings.h"

namespace wharf::hive {

void Syntax::Check() const {
  const auto is_spoken_for = [](char c) { return IsLetter(c) || IsDigit(c); };
  if (std::ranges::any_of(separators_, is_spoken_for) || separators_.contains('\\') ||
      (escape_ && (is_spoken_for(*escape_) || separators_.contains(*escape_)))) {
    throw Error(Code::kUsage,
                "in Hive text the separators and the escape must differ and be neither letters nor "
                "digits, and a separator cannot be the backslash of \\N");
  }
}

char Syntax::Separator(size_t level) const {
  if (level >= separators_.size()) {
    throw Error(Code::kLimit, "a column is nested deeper than the {} separators of Hive text reach",
                separators_.size());
  }
  if (Enclosing(level).contains(separators_[level])) {
    throw Error(Code::kUsage, "two levels of a nested column have the separator {}",
                Quoted(separators_.substr(level, 1)));
  }
  return separators_[level];
}

}  // namespace wharf::hive
