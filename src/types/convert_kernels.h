#pragma once

// The families of kernels that `Convert` chooses from. Each has its contract.

#include "types/convert.h"

namespace wharf {

/// From text storage to a number or a boolean.
Column ParseNumbers(const Column& text, const FieldType& to, const ConvertOptions& options,
                    Findings& findings);
Column ParseBooleans(const Column& text, Findings& findings);

/// From a number or a boolean to a number.
Column ConvertNumbers(const Column& column, const FieldType& to, const ConvertOptions& options,
                      Findings& findings);

/// From text storage, and from dates and times, to a date or a time.
Column ParseTimes(const Column& text, const FieldType& to, const ConvertOptions& options,
                  Findings& findings);
Column ConvertTimes(const Column& column, const FieldType& to, const ConvertOptions& options,
                    Findings& findings);

/// What it means that `text[row]` did not parse: NULL for a blank field of a file, else `problem`.
const Problem* Unparsed(const Column& text, size_t row, const Problem& problem);

}  // namespace wharf
