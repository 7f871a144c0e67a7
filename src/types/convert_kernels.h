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

/// Text that holds JSON, as the values that it spells. Only kPlain text and JSON strings need that.
Column ReadAsJson(const Column& text, Findings& findings);
/// From text that holds JSON to a column of the nested kind of `to`, whose children are still text.
Column SplitJson(const Column& text, const FieldType& to, Findings& findings);
/// From text that is not kPlain to a string or JSON. Objects and arrays lose only white space.
Column WriteOutJson(const Column& text, const FieldType& to, Findings& findings);
const Problem* DecodeBase64(std::string_view text, Buffer& out);

/// What it means that `text[row]` did not parse: NULL for a blank field of a file, else `problem`.
const Problem* Unparsed(const Column& text, size_t row, const Problem& problem);

}  // namespace wharf
