#pragma once

#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <string>

#include "connectors/mysql/connection.h"

namespace wharf::mysql {

/// The connection of one load, the hidden tables that it owns, and its ways to publish.
///
/// Hidden tables are named after a lock that the connection holds. So any run can tell those of a
/// dead one, and this one can find its own session on the server once the connection is lost.
class Session {
 public:
  /// A table without a `schema` is in the address's database.
  Session(const Address& address, const std::string& schema,
          std::chrono::milliseconds lock_timeout);
  /// Rolls back, and drops the hidden tables.
  ~Session();

  Connection& connection() { return connection_; }
  const std::string& schema() const { return schema_; }
  /// Whether the server allows LOAD DATA LOCAL.
  bool takes_uploads() const { return takes_uploads_; }

  /// Waits for other runs that have claimed the table, and keeps them waiting from then on.
  void ClaimTable(const std::string& name);
  /// Commits, as all DDL does.
  void DropTablesOfDeadRuns();

  /// The hidden table that is filled and then published, as SQL.
  std::string Stage() const { return Hidden("stage"); }
  /// Those that the tasks of a cluster fill, where that is not the stage.
  std::string SharedRows() const { return Hidden("rows"); }
  std::string Shares() const { return Hidden("shares"); }
  /// In a task: lists this session in the driver's `shares`. Commits.
  void Join(const std::string& shares);
  /// Ends the sessions that have joined and are still there, as that of a task that hangs would be.
  void EndJoined(Connection& connection) const;
  /// To be called before a hidden table is created.
  void ExpectHiddenTables() { has_hidden_tables_ = true; }
  void ExpectSharedTables() { has_hidden_tables_ = is_shared_ = true; }

  /// Begins a transaction that only `Commit` can end: a COMMIT or DDL in a procedure is an error.
  void BeginSealed();

  /// Starts to log in for the second connection that `Commit` needs.
  void ExpectCommitSoon();

  // These have the contract of `Load::Commit`.
  void Commit();
  /// Gives the stage the name `table`, in one step with taking that from any table it `replaces`.
  void RenameStage(const std::string& table, bool replaces);

 private:
  /// Looks for signs of whether a statement took effect. Nothing if there are none.
  using Inquiry = std::function<std::optional<bool>(Connection&)>;

  std::string HiddenName(std::string_view role) const;
  std::string Hidden(std::string_view role) const;
  bool Exists(Connection& connection, std::string_view role) const;
  std::string CreateMark() const;
  bool MarkTransaction();
  void Publish(const std::string& statement, const Inquiry& inquire);
  std::optional<bool> AskOutcome(const Inquiry& inquire) const;
  void EndFrom(Connection& other) const;
  void DropHiddenTables(Connection& connection) const;

  const Address& address_;
  std::chrono::milliseconds lock_timeout_;
  Connection connection_;
  std::string schema_;
  std::string id_;
  std::future<std::unique_ptr<Connection>> second_;
  bool takes_uploads_ = false;
  bool has_hidden_tables_ = false;
  bool is_shared_ = false;
  bool is_sealed_ = false;
  bool has_claimed_ = false;
};

}  // namespace wharf::mysql
