#pragma once

// The forms that binary formats agree on, and the values that these forms cannot hold.

#include <span>
#include <string>
#include <vector>

#include "formats/format_options.h"
#include "types/column.h"
#include "types/findings.h"

namespace wharf {

/// The nearest of milliseconds, microseconds and nanoseconds that has all the digits of a clock.
FieldType TickType(const FieldType& clock);

/// Times as integers that count units of `scale` digits, which is 0, 3, 6 or 9.
Column ToTicks(const Column& times, int scale);
/// The reverse: `ticks` has the type of the times, but the values of integers.
Column FromTicks(Column ticks);

/// Finds, at any depth, the times that 64 bits of nanoseconds cannot hold and the NULL keys of
/// maps.
void CheckTicksAndKeys(const Column& column, Findings& findings);

/// The rows of `column` that are not NULL.
Column WithoutNulls(const Column& column);

/// Appends a byte for each row: 1 unless it is NULL.
void AppendPresence(const Column& column, Buffer& out);

/// As `CopyPadded`, but with all the padding, so that few texts take the branch for long ones.
inline char* CopyText(char* to, const char* from, size_t size) {
  if (size <= Buffer::kPadding) [[likely]] {
    std::memcpy(to, from, Buffer::kPadding);
  } else {
    std::memcpy(to, from, size);
  }
  return to + size;
}

/// Appends the texts of the rows that are not NULL, one after another.
void AppendAdjacent(const Column& texts, Buffer& out);

/// The index of `--compression` among `names`, of which the first is the usual one. Throws for any
/// other, and for the options of text formats.
size_t ChooseCompression(std::string_view format, std::span<const std::string_view> names,
                         const WriteOptions& options);

}  // namespace wharf
