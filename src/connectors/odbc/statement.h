#pragma once

#include <optional>
#include <string>
#include <vector>

#include "connectors/odbc/connection.h"
#include "connectors/odbc/declared_type.h"

namespace wharf::odbc {

/// Each value as text; bytes as \x and hexadecimal.
using Row = std::vector<std::optional<std::string>>;

/// A value of `row`, counted from 1 as in ODBC's documentation. Empty for NULL.
std::string TextAt(const Row& row, size_t number);
std::optional<int> NumberAt(const Row& row, size_t number);

struct ResultColumn {
  std::string name;
  DeclaredType type;
  bool is_binary = false;
};

/// Every method throws as `Connection::Call` does.
class Statement {
 public:
  explicit Statement(Connection& connection)
      : connection_(connection), handle_(connection.handle().NewChild(SQL_HANDLE_STMT)) {}

  SQLHSTMT get() const { return handle_.get(); }
  bool Call(const std::function<SQLRETURN()>& call) { return connection_.Call(handle_, call); }

  void Prepare(const std::string& sql);
  void Execute(const std::string& sql);
  /// Goes through all results of what was executed. Returns the rows that they affected, if the
  /// driver knows.
  std::optional<uint64_t> CountAffected();

  /// Of the query that was prepared or executed.
  std::vector<ResultColumn> Columns();
  void ForEachRow(const std::function<void(const Row&)>& read);
  std::vector<Row> AllRows();

 private:
  void ReadValue(SQLUSMALLINT number, std::optional<std::string>& value);

  Connection& connection_;
  Handle handle_;
  std::u16string wide_;
};

std::vector<Row> Query(Connection& connection, const std::string& sql);

}  // namespace wharf::odbc
