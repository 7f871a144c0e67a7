#pragma once

#include "connectors/sql/database.h"
#include "connectors/sql/snapshot.h"
#include "formats/column_builder.h"

namespace wharf {

/// Gathers the rows of a query into columns of text.
class TextRows {
 public:
  /// Each type is stored as text.
  explicit TextRows(std::span<const FieldType> types);

  void Add(std::span<const std::optional<std::string_view>> row);
  size_t rows() const { return columns_.front().size(); }
  /// The memory that the rows take.
  size_t bytes() const { return bytes_; }

  /// Hands them over, and starts anew.
  std::vector<Column> Finish();

 private:
  std::vector<ColumnBuilder> columns_;
  size_t bytes_ = 0;
};

/// How a server gives the values of a binary column.
enum class BytesAs : uint8_t { kThemselves, kHexadecimal };

/// A scan of the rows that `query` gives to its reader, on a thread of its own. An instant without
/// an offset is in UTC. A value that is not of its column's type stays text, for the engine to
/// judge.
std::unique_ptr<Scan> ScanTextRows(const Reading& reading, BytesAs bytes_as,
                                   std::function<void(const RowReader&)> query);

}  // namespace wharf
