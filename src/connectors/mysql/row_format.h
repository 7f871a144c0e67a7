#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "formats/format.h"
#include "types/target_column.h"

namespace wharf::mysql {

enum class Transport : uint8_t { kLoadData, kInsert };

/// The statement that takes rows into a table, and the text of those rows.
struct RowFormat {
  Transport transport;
  /// As SQL.
  std::string table;
  std::vector<TargetColumn> columns;

  /// A whole LOAD DATA, or an INSERT up to its rows.
  std::string Statement() const;
  /// A line for each row. An INSERT needs a comma in place of each line break but the last.
  std::unique_ptr<BytesPart> Encode(std::span<const Column> values) const;
};

}  // namespace wharf::mysql
