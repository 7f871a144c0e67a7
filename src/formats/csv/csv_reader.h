#pragma once

#include <functional>
#include <memory>

#include "formats/csv/layout.h"

namespace wharf::csv {

/// Finishes a parsed batch. It runs on many threads at once.
using Refine = std::function<void(Batch&, const ScanOptions&)>;

/// A reader of any delimited file whose layout is known. Null if that has no columns.
std::unique_ptr<FileReader> MakeReader(InputFile file, ReadOptions options, Layout layout,
                                       Refine refine = nullptr);

}  // namespace wharf::csv
