#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include "formats/format.h"

namespace wharf {

/// One line for each row. `spell` gives the text of a column, quoted or escaped.
/// `null_text` is at most 32 bytes. The part knows where its rows end.
std::unique_ptr<BytesPart> JoinRows(
    std::span<const Column> columns, char delimiter, std::string_view null_text,
    const std::function<Column(const Column&)>& spell = std::identity());

/// Escapes backslashes, tabs and line breaks as the text form of PostgreSQL's COPY does.
Column EscapeWithBackslashes(const Column& text);

}  // namespace wharf
