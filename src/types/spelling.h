#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "types/currency.h"
#include "types/date_pattern.h"
#include "types/date_text.h"
#include "types/number_text.h"

namespace wharf {

/// How one column of text spells its numbers and dates.
struct Spelling {
  NumberStyle numbers;
  DateOrder date_order = DateOrder::kUnknown;
  /// Tried first. Dates that have only one reading are taken too.
  std::shared_ptr<const DatePattern> date_pattern;
  std::shared_ptr<const Currencies> currencies;
  /// Of a nested column: those of a struct's members, or of a list's or map's values.
  std::vector<Spelling> members;
  std::string member_name;

  bool ParseDate(std::string_view text, DateText& out) const {
    if (date_pattern != nullptr) [[unlikely]] {
      if (date_pattern->Parse(text, out)) return out.has_date;
      out = {};
    }
    return ParseDateTime(text, date_order, out);
  }

  bool operator==(const Spelling&) const = default;
};

}  // namespace wharf
