#include "formats/hive_text/syntax.h"

#include <algorithm>

#include "base/error.h"
#include "base/strings.h"

namespace wharf::hive {

Syntax::Syntax(const ReadOptions& options) : escape_(options.escape) {
  separators_[0] = options.delimiter.value_or(separators_[0]);
  separators_[1] = options.item_separator.value_or(separators_[1]);
  separators_[2] = options.key_separator.value_or(separators_[2]);
  Check();
}

Syntax::Syntax(const WriteOptions& options) : escape_(options.escape) {
  separators_[0] = options.delimiter.value_or(separators_[0]);
  Check();
}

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
