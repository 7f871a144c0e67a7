#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <thread>

#include "base/error.h"
#include "connectors/odbc/address.h"
#include "connectors/odbc/handle.h"

namespace wharf::odbc {

/// A connection that is always in a transaction. Destroying it rolls back.
class Connection {
 public:
  using Classifier = Fault (*)(const Diagnostic&);

  /// Connects. Refuses a driver that has no transactions.
  explicit Connection(Address address);

  const Address& address() const { return address_; }
  const Handle& handle() const { return handle_; }
  /// A definition ends the open transaction, or cannot be part of one.
  bool definitions_commit() const { return definitions_commit_; }
  /// What SQLGetInfo says.
  std::string Info(SQLUSMALLINT kind) const;
  void ClassifyWith(Classifier classifier) { classify_ = classifier; }
  /// A refusal whose message holds `clue` is taken to be about `column`.
  void Blame(std::string clue, std::string column) {
    clues_.emplace_back(std::move(clue), std::move(column));
  }

  /// Makes a call on `statement`, which a stop request cancels. Throws as `Database::Execute` does
  /// unless it did all that was asked. Returns false for SQL_NO_DATA.
  bool Call(const Handle& statement, const std::function<SQLRETURN()>& call);
  /// Has the contract of `Load::Commit`.
  void Commit();
  /// The same, by a statement that commits.
  void CommitBy(const std::string& sql);

 private:
  struct Failure {
    Fault fault;
    /// Without secrets.
    std::string message;
  };

  void Connect();
  void RequireTransactions();
  std::optional<Failure> FailureOf(const Handle& handle, SQLRETURN status) const;
  [[noreturn]] void Throw(const Failure& failure) const;
  std::string ColumnBlamedBy(std::string_view message) const;
  void ConfirmCommit(const Handle& handle, SQLRETURN status) const;
  void CancelOnStop(const std::stop_token& closing);

  Address address_;
  Handle environment_ = Handle::NewEnvironment();
  Handle handle_ = environment_.NewChild(SQL_HANDLE_DBC);
  Classifier classify_ = StandardFault;
  std::vector<std::pair<std::string, std::string>> clues_;
  bool definitions_commit_ = false;
  std::mutex mutex_;
  /// The statement in a call, under `mutex_`.
  SQLHSTMT running_ = nullptr;
  std::jthread canceller_;
};

}  // namespace wharf::odbc
