#include "connectors/sqlite/row_reader.h"

#include <fmt/compile.h>
#include <fmt/ranges.h>
#include <simdutf.h>

namespace wharf::sqlite {
namespace {

/// `room` holds the text where SQLite does not.
std::optional<std::string_view> TextOf(sqlite3_value* value, bool takes_bytes,
                                       fmt::memory_buffer& room) {
  const int storage = sqlite3_value_type(value);
  if (storage == SQLITE_NULL) return std::nullopt;
  room.clear();
  if (storage == SQLITE_INTEGER) {
    fmt::format_to(fmt::appender(room), FMT_COMPILE("{}"), sqlite3_value_int64(value));
  } else if (storage == SQLITE_FLOAT) {
    // SQLite's own text of a float may lack digits.
    fmt::format_to(fmt::appender(room), FMT_COMPILE("{}"), sqlite3_value_double(value));
  } else {
    // Asked for as a blob, the text of a UTF-16 database would stay in that encoding.
    const void* const start =
        storage == SQLITE_TEXT ? sqlite3_value_text(value) : sqlite3_value_blob(value);
    const std::string_view bytes(static_cast<const char*>(start), sqlite3_value_bytes(value));
    if (takes_bytes ||
        (storage == SQLITE_TEXT && simdutf::validate_utf8(bytes.data(), bytes.size())))
      return bytes;
    fmt::format_to(
        fmt::appender(room), "\\x{:02x}",
        fmt::join(std::span(static_cast<const unsigned char*>(start), bytes.size()), ""));
  }
  return std::string_view(room.data(), room.size());
}

}  // namespace

void ReadRows(const Handle& handle, const std::string& sql, const RowReader& read,
              std::vector<bool> takes_bytes) {
  const Statement statement = handle.Prepare(sql);
  const int width = sqlite3_column_count(statement.get());
  takes_bytes.resize(width);
  std::vector<fmt::memory_buffer> rooms(width);
  std::vector<std::optional<std::string_view>> values(width);
  while (sqlite3_step(statement.get()) == SQLITE_ROW) {
    for (int i = 0; i < width; ++i)
      values[i] = TextOf(sqlite3_column_value(statement.get(), i), takes_bytes[i], rooms[i]);
    read(values);
  }
  if (sqlite3_reset(statement.get()) != SQLITE_OK) throw handle.LastError();
}

}  // namespace wharf::sqlite
