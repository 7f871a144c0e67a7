#pragma once

// Hyper's column types, and its binary form of COPY. A row is its values one after another, each in
// little-endian, after a byte that is 1 for NULL if its column can be NULL.

#include "engine/digest.h"
#include "formats/format.h"

namespace wharf::hyper {

/// What comes before the rows.
constexpr std::string_view kCopyHeader("HPRCPY\0\0\0\0\0\0\0\0\0\0\0\0\0", 19);

TargetColumn NewColumn(const Field& field);

/// The oldest version of the file format that has these types.
int FormatVersion(std::span<const TargetColumn> columns);

std::unique_ptr<BytesPart> EncodeRows(std::span<const Column> values,
                                      std::span<const TargetColumn> columns);

/// Adds the whole rows at the start of `bytes` to `digest`. Returns their size.
size_t DigestRows(std::string_view bytes, std::span<const TargetColumn> columns, Digest& digest);

}  // namespace wharf::hyper
