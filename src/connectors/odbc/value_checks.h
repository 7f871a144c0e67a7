#pragma once

// Checks for what a driver or server would bend without a word.

#include <vector>

#include "types/findings.h"

namespace wharf::odbc {

/// Runs each of `checks`.
ValueCheck AllOf(std::vector<ValueCheck> checks);

enum class LengthUnit : uint8_t { kByte, kCharacter, kUtf16 };

/// Servers cut trailing spaces to fit, and drivers may cut anything.
ValueCheck CheckAtMost(size_t most, LengthUnit unit);

/// A driver may take a NUL character for the end of the text.
void CheckEndsAtItsLength(const Column& column, Findings& findings);

void CheckFinite(const Column& column, Findings& findings);

}  // namespace wharf::odbc
