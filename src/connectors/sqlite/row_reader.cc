#include "connectors/sqlite/row_reader.h"

#include <fmt/ranges.h>

namespace wharf::sqlite {
namespace {

/// SQLite's own text of a float may lack digits.
std::string TextOf(sqlite3_stmt* statement, int column) {
  const int storage = sqlite3_column_type(statement, column);
  if (storage == SQLITE_FLOAT) return fmt::to_string(sqlite3_column_double(statement, column));
  const auto* start = static_cast<const unsigned char*>(sqlite3_column_blob(statement, column));
  const std::span bytes(start, sqlite3_column_bytes(statement, column));
  return storage == SQLITE_BLOB ? fmt::format("\\x{:02x}", fmt::join(bytes, ""))
                                : std::string(bytes.begin(), bytes.end());
}

}  // namespace

void ReadRows(const Handle& handle, const std::string& sql, const RowReader& read) {
  const Statement statement = handle.Prepare(sql);
  const int width = sqlite3_column_count(statement.get());
  std::vector<std::string> texts(width);
  std::vector<std::optional<std::string_view>> values(width);
  while (sqlite3_step(statement.get()) == SQLITE_ROW) {
    for (int i = 0; i < width; ++i) {
      values[i].reset();
      if (sqlite3_column_type(statement.get(), i) != SQLITE_NULL)
        values[i] = texts[i] = TextOf(statement.get(), i);
    }
    read(values);
  }
  if (sqlite3_reset(statement.get()) != SQLITE_OK) throw handle.LastError();
}

}  // namespace wharf::sqlite
