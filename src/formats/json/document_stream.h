#pragma once

#include "formats/json/layout.h"
#include "formats/records/record_stream.h"

namespace wharf::json {

/// Walks down to the records of a file that is not in lines, and finds where each ends.
std::unique_ptr<records::RecordStream> OpenDocumentStream(const InputFile& file,
                                                          const ReadOptions& options,
                                                          const Layout& layout, size_t block_bytes);

}  // namespace wharf::json
