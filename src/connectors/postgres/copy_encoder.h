#pragma once

#include <memory>
#include <span>

#include "connectors/postgres/column_types.h"
#include "formats/format.h"

namespace wharf::postgres {

/// What comes before and after the rows of a binary COPY.
constexpr std::string_view kBinaryHeader("PGCOPY\n\xFF\r\n\0\0\0\0\0\0\0\0\0", 19);
constexpr std::string_view kBinaryTrailer = "\xFF\xFF";

/// The rows in COPY's binary form. No wire may be `kServerText`.
std::unique_ptr<BytesPart> EncodeBinary(std::span<const Column> columns,
                                        std::span<const Wire> wires);

/// The rows in COPY's text form.
std::unique_ptr<BytesPart> EncodeText(std::span<const Column> columns);

}  // namespace wharf::postgres
