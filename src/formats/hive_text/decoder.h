#pragma once

#include "formats/format.h"
#include "formats/hive_text/syntax.h"

namespace wharf::hive {

/// Turns the fields of a batch, which are as the file has them, into values of the shape that each
/// is `bound_for`. A row with a field of another shape becomes a malformed record.
void DecodeFields(const Syntax& syntax, const ReadOptions& options, const Schema& schema,
                  std::span<const FieldType> bound_for, Batch& batch);

}  // namespace wharf::hive
