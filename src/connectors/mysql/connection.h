#pragma once

#include <atomic>
#include <chrono>
#include <string>
#include <thread>
#include <vector>

#include "connectors/mysql/login.h"
#include "connectors/sql/database.h"

namespace wharf::mysql {

/// The server turned a statement down, and the connection goes on.
class ServerError : public Error {
 public:
  explicit ServerError(MYSQL* handle);

  unsigned number() const { return number_; }
  const std::string& state() const { return state_; }
  /// In the server's words.
  const std::string& text() const { return text_; }
  bool IsDenial() const;

 private:
  unsigned number_;
  std::string state_;
  std::string text_;
};

struct CloseStatement {
  void operator()(MYSQL_STMT* statement) const { mysql_stmt_close(statement); }
};
using Statement = std::unique_ptr<MYSQL_STMT, CloseStatement>;

/// NULL is the empty string.
using Row = std::vector<std::string>;

/// A session in strict mode and UTC that quotes names as standard SQL does, and commits only when
/// told to or on DDL. A stop request breaks it off, and ends any call.
class Connection {
 public:
  /// A stop request takes effect only after `grace`.
  Connection(const Address& address, std::chrono::milliseconds lock_timeout,
             std::chrono::seconds grace = {});

  /// Returns the rows that the statement inserted, matched or deleted.
  uint64_t Run(std::string_view sql);
  /// Runs a CALL, and drops any rows that it returns.
  void Call(std::string_view sql);
  /// Runs a LOAD DATA LOCAL, whose file is `pieces`.
  uint64_t Load(std::string_view sql, std::span<const std::string_view> pieces);
  Statement Prepare(std::string_view sql);
  /// As `Run`. `parameters` is a `ParameterPacket`.
  uint64_t Execute(const Statement& statement, std::string parameters);
  void Read(std::string_view sql, const RowReader& read);
  std::vector<Row> Query(std::string_view sql);
  /// The one value that a query gives.
  std::string Value(std::string_view sql) { return Query(sql).at(0).at(0); }
  /// The first warning of the last statement that could mean harm to a value; empty if none does.
  std::string Warning();
  void RequireNoWarning();

  /// Stops the statement that is running, through a second connection. The session goes on once
  /// `ForgetInterruption` has been called.
  void Interrupt(const Address& address) const noexcept;
  void ForgetInterruption();

  void OutlastStop(std::chrono::seconds grace) { grace_ = grace; }
  bool is_lost() const { return is_lost_; }
  bool is_mariadb() const { return mariadb_connection(handle_.get()) != 0; }

 private:
  void Watch(const std::stop_token& closing, int socket);
  [[noreturn]] void Fail();

  std::string name_;
  std::atomic<std::chrono::seconds> grace_;
  std::atomic<bool> is_lost_ = false;
  Handle handle_;
  std::jthread watcher_;
};

/// `text` as a string in SQL.
std::string Literal(std::string_view text);

/// The server counts lock waits in whole seconds, from one.
int64_t LockSeconds(std::chrono::milliseconds timeout);

}  // namespace wharf::mysql
