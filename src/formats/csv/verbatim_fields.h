#pragma once

#include <functional>

#include "types/batch.h"
#include "types/findings.h"

namespace wharf::csv {

/// Makes the values of the column at `index` from its fields as they are written.
using FieldDecoder = std::function<Column(size_t index, const Column& written, Findings& findings)>;

/// Decodes a batch of a `Layout::verbatim` file. A row with a finding becomes a malformed record.
void DecodeFields(const Schema& schema, Batch& batch, const FieldDecoder& decode);

}  // namespace wharf::csv
