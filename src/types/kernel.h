#pragma once

// The loops that every conversion kernel runs. A kernel is a function of one row that returns null
// or a `Problem`; a row with a problem becomes NULL, so that later steps pass over it.

#include "types/column.h"
#include "types/findings.h"

namespace wharf {

/// Runs `step(row)` on the rows of `input` that are not NULL and `skip(row)` on the others, and
/// gives `output` its NULL marks.
template <typename Step, typename Skip>
void RunKernel(const Column& input, Column& output, Findings& findings, Step step, Skip skip) {
  const uint8_t* const input_nulls = input.nulls;
  output.nulls = input_nulls;
  uint8_t* nulls = input_nulls == nullptr ? nullptr : output.CopyNulls();
  for (size_t row = 0, rows = input.size; row < rows; ++row) {
    if (input_nulls != nullptr && input_nulls[row] != 0) {
      skip(row);
    } else if (const Problem* problem = step(row)) [[unlikely]] {
      if (nulls == nullptr) nulls = output.CopyNulls();
      nulls[row] = 1;
      if (problem != &kMissing) findings.Add(row, *problem);
    }
  }
}

/// A column of fixed-width values, each set by `kernel(row, value)`.
template <typename Value, typename Kernel>
Column MapValues(const Column& input, const FieldType& type, Findings& findings, Kernel kernel) {
  Column output(type, input.size);
  auto* values = output.AllocateValues<Value>();
  RunKernel(
      input, output, findings,
      [&](size_t row) -> const Problem* { return kernel(row, values[row]); },
      [&](size_t row) { values[row] = {}; });
  return output;
}

/// A column of text, each value appended by `kernel(row, bytes)`.
template <typename Kernel>
Column MapText(const Column& input, const FieldType& type, Findings& findings, Kernel kernel) {
  TextBuilder text(type, input.size, input.size * 16);
  Column marks(type, input.size);
  RunKernel(
      input, marks, findings,
      [&](size_t row) {
        const Problem* problem = kernel(row, text.bytes());
        text.EndRow();
        return problem;
      },
      [&](size_t) { text.EndRow(); });
  return text.Finish(marks);
}

/// The values of `input` as they are, under `type`, less those for which `check(row)` objects.
template <typename Check>
Column KeepValid(const Column& input, const FieldType& type, Findings& findings, Check check) {
  Column output = input.As(type);
  RunKernel(
      input, output, findings, [&](size_t row) -> const Problem* { return check(row); },
      [](size_t) {});
  return output;
}

}  // namespace wharf
