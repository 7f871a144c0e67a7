#include "connectors/odbc/statement.h"

#include <algorithm>

namespace wharf::odbc {

std::string TextAt(const Row& row, size_t number) { return row.at(number - 1).value_or(""); }

std::optional<int> NumberAt(const Row& row, size_t number) {
  const std::string text = TextAt(row, number);
  if (text.empty()) return std::nullopt;
  return static_cast<int>(std::clamp<int64_t>(std::stoll(text), INT32_MIN, INT32_MAX));
}

void Statement::Prepare(const std::string& sql) {
  std::u16string text = Widen(sql);
  Call([&] { return SQLPrepareW(get(), Chars(text), SQL_NTS); });
}

void Statement::Execute(const std::string& sql) {
  std::u16string text = Widen(sql);
  Call([&] { return SQLExecDirectW(get(), Chars(text), SQL_NTS); });
}

std::optional<uint64_t> Statement::CountAffected() {
  std::optional<uint64_t> total;
  do {
    SQLLEN count = -1;
    if (SQL_SUCCEEDED(SQLRowCount(get(), &count)) && count >= 0) total = total.value_or(0) + count;
  } while (Call([&] { return SQLMoreResults(get()); }));
  return total;
}

std::vector<ResultColumn> Statement::Columns() {
  SQLSMALLINT count = 0;
  Call([&] { return SQLNumResultCols(get(), &count); });
  std::vector<ResultColumn> columns;
  for (int number = 1; number <= count; ++number) {
    const auto text_of = [&](SQLUSMALLINT field) {
      constexpr SQLSMALLINT kLongestName = 1024;
      std::u16string text(kLongestName, u'\0');
      SQLSMALLINT bytes = 0;
      Call([&] {
        return SQLColAttributeW(get(), number, field, text.data(), kLongestName, &bytes, nullptr);
      });
      return Narrow(text.substr(0, text.find(u'\0')));
    };
    const auto number_of = [&](SQLUSMALLINT field) {
      SQLLEN value = 0;
      Call([&] { return SQLColAttributeW(get(), number, field, nullptr, 0, nullptr, &value); });
      return static_cast<int>(value);
    };
    const int code = number_of(SQL_DESC_CONCISE_TYPE);
    const bool is_time = code == SQL_TYPE_TIMESTAMP;
    columns.push_back({text_of(SQL_DESC_NAME),
                       {text_of(SQL_DESC_TYPE_NAME), code, number_of(SQL_DESC_PRECISION),
                        is_time ? 6 : number_of(SQL_DESC_SCALE)},
                       code == SQL_BINARY || code == SQL_VARBINARY || code == SQL_LONGVARBINARY});
  }
  return columns;
}

void Statement::ReadValue(SQLUSMALLINT number, std::optional<std::string>& value) {
  constexpr size_t kPieceChars = 4096;
  constexpr SQLLEN kPieceBytes = kPieceChars * sizeof(char16_t);
  SQLLEN bytes = 0;
  size_t chars = 0;
  bool has_more = false;
  const auto read_piece = [&]() -> SQLRETURN {
    if (wide_.size() <= chars + kPieceChars) wide_.resize(chars + kPieceChars + 1);
    const SQLRETURN status = SQLGetData(get(), number, SQL_C_WCHAR, &wide_[chars],
                                        kPieceBytes + sizeof(char16_t), &bytes);
    // The warning then only says that the rest is still to come.
    has_more = status == SQL_SUCCESS_WITH_INFO && (bytes == SQL_NO_TOTAL || bytes > kPieceBytes);
    return has_more ? SQLRETURN{SQL_SUCCESS} : status;
  };
  // Making a call cancellable costs as much as reading a short value does.
  if (const SQLRETURN status = read_piece(); status != SQL_SUCCESS) {
    Call([&] { return status; });
  }
  if (bytes == SQL_NULL_DATA) return value.reset();
  while (has_more) {
    chars += kPieceChars;
    bytes = 0;
    Call(read_piece);
  }
  Narrow({wide_.data(), chars + bytes / sizeof(char16_t)}, value ? *value : value.emplace());
}

void Statement::ForEachRow(const std::function<void(const Row&)>& read) {
  const std::vector<ResultColumn> columns = Columns();
  Row row(columns.size());
  while (Call([&] { return SQLFetch(get()); })) {
    for (size_t i = 0; i < row.size(); ++i) {
      std::optional<std::string>& value = row[i];
      ReadValue(i + 1, value);
      if (value && columns[i].is_binary) value->insert(0, "\\x");
    }
    read(row);
  }
}

std::vector<Row> Statement::AllRows() {
  std::vector<Row> rows;
  ForEachRow([&](const Row& row) { rows.push_back(row); });
  return rows;
}

std::vector<Row> Query(Connection& connection, const std::string& sql) {
  Statement statement(connection);
  statement.Execute(sql);
  return statement.AllRows();
}

}  // namespace wharf::odbc
