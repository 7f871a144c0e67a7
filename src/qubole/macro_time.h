#pragma once

#include <ctime>
#include <string>
#include <string_view>

#include "base/clock.h"

namespace wharf::qubole {

/// A time with the arithmetic of Moment.js. Units and tokens are spelled as there, and one that is
/// not supported is `Code::kUsage`.
struct MacroTime {
  Time time;
  /// Ahead of UTC.
  std::chrono::minutes offset{};

  /// ISO 8601, or as the tokens of `pattern` say. One without a year, month or day takes that of
  /// `now`.
  static MacroTime Parse(const std::string& text, const std::string& pattern = "", Time now = {});

  /// A day of the month that is past the end of another becomes its last.
  void Add(double amount, std::string_view unit);
  void StartOf(std::string_view unit);
  void EndOf(std::string_view unit);
  /// Months count from 0, "day" is that of the week, and "date" that of the month.
  int64_t Get(std::string_view field) const;
  void Set(std::string_view field, double value);

  std::string Format(std::string_view pattern) const;
  std::string Strftime(const std::string& pattern) const;

 private:
  std::tm Fields() const;
};

}  // namespace wharf::qubole
