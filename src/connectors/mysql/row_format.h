#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "formats/format.h"
#include "types/target_column.h"

namespace wharf::mysql {

enum class Transport : uint8_t { kLoadData, kInsert };

/// The statement that takes rows into a table, and the bytes of those rows.
struct RowFormat {
  Transport transport;
  /// As SQL.
  std::string table;
  std::vector<TargetColumn> columns;

  /// A LOAD DATA, or an INSERT with parameters for `rows`.
  std::string Statement(size_t rows = 1) const;
  /// Lines for the one, and `EncodeParameters` for the other.
  std::unique_ptr<BytesPart> Encode(std::span<const Column> values) const;
};

}  // namespace wharf::mysql
