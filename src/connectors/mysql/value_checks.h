#pragma once

// What MySQL would clamp, cut, pad or round, with a warning at most.

#include <string>
#include <vector>

#include "types/findings.h"

namespace wharf::mysql {

/// For a column of kInteger, or of kDecimal without a scale.
ValueCheck CheckRange(Int128 lowest, Int128 highest);
/// For an unsigned DECIMAL.
void CheckNotNegative(const Column& column, Findings& findings);
/// `places` is the D of FLOAT(M,D), or negative.
ValueCheck CheckFloat(bool is_unsigned, int places);
void CheckTimestampRange(const Column& column, Findings& findings);

struct TextLimits {
  uint64_t characters = UINT64_MAX;
  /// In UTF-8.
  uint64_t bytes = UINT64_MAX;
  /// The highest byte in the UTF-8 of a character that the column's character set has.
  uint8_t highest_byte = UINT8_MAX;
  /// CHAR gives a value back without its trailing spaces.
  bool drops_padding = false;
};
ValueCheck CheckText(TextLimits limits);
/// BINARY pads a short value with zeros, so it `is_fixed`.
ValueCheck CheckBytes(uint64_t most, bool is_fixed);
/// For an ENUM, or a SET if it takes `several`.
ValueCheck CheckMembers(std::vector<std::string> members, bool several);
/// MySQL's JSON keeps a number as a 64-bit integer or a float.
void CheckJsonNumbers(const Column& column, Findings& findings);

}  // namespace wharf::mysql
