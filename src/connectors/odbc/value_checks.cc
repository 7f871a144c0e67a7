#include "connectors/odbc/value_checks.h"

#include <simdutf.h>

#include <cmath>

namespace wharf::odbc {
namespace {

constexpr Problem kHasNul{"holds a NUL character, at which a driver may cut it",
                          "use a binary column"};

size_t LengthOf(std::string_view text, LengthUnit unit) {
  if (unit == LengthUnit::kByte) return text.size();
  return unit == LengthUnit::kCharacter ? simdutf::count_utf8(text.data(), text.size())
                                        : simdutf::utf16_length_from_utf8(text.data(), text.size());
}

}  // namespace

ValueCheck AllOf(std::vector<ValueCheck> checks) {
  return [checks = std::move(checks)](const Column& column, Findings& findings) {
    for (const ValueCheck& check : checks) check(column, findings);
  };
}

ValueCheck CheckAtMost(size_t most, LengthUnit unit) {
  return [=](const Column& column, Findings& findings) {
    CheckEach(column, findings, [&](size_t row) {
      return column.Length(row) > most && LengthOf(column.Text(row), unit) > most ? &kTooLong
                                                                                  : nullptr;
    });
  };
}

void CheckEndsAtItsLength(const Column& column, Findings& findings) {
  CheckEach(column, findings,
            [&](size_t row) { return column.Text(row).contains('\0') ? &kHasNul : nullptr; });
}

void CheckFinite(const Column& column, Findings& findings) {
  CheckEach(column, findings, [&](size_t row) {
    return std::isfinite(column.Values<double>()[row]) ? nullptr : &kNotFinite;
  });
}

}  // namespace wharf::odbc
