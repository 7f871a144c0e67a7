#include "connectors/mysql/session.h"

#include <mysqld_error.h>

#include "base/cancel.h"
#include "base/random_id.h"
#include "base/strings.h"
#include "connectors/mysql/catalog.h"

namespace wharf::mysql {
namespace {

constexpr std::chrono::seconds kPatience{15};
constexpr std::chrono::seconds kCleanUpTime{5};
constexpr std::string_view kRunLock = "wharf run ";

std::string RunLock(const std::string& id) { return Literal(std::string(kRunLock) + id); }

/// For a statement that the run can do without. Returns whether the server took it.
bool TryToRun(Connection& connection, const std::string& sql) {
  try {
    connection.Run(sql);
    return true;
  } catch (const ServerError&) {
    return false;
  }
}

}  // namespace

Session::Session(const Address& address, const std::string& schema,
                 std::chrono::milliseconds lock_timeout)
    : address_(address),
      lock_timeout_(lock_timeout),
      connection_(address, lock_timeout),
      id_(RandomId()) {
  const Row facts =
      connection_
          .Query(fmt::format("SELECT DATABASE(), @@local_infile, GET_LOCK({}, 0)", RunLock(id_)))
          .at(0);
  schema_ = schema.empty() ? facts[0] : schema;
  takes_uploads_ = facts[1] == "1";
  if (schema_.empty())
    throw Error(Code::kUsage, "the MySQL URL names no database")
        .Hint("add /DATABASE to it, or pass --table DATABASE.NAME");
}

Session::~Session() {
  try {
    // Unlike closing, this returns only once the locks are free for another attempt.
    connection_.Run("ROLLBACK");
    DropHiddenTables(connection_);
    // A dead run gives up its locks one by one, so it may have seemed alive just after the claim.
    if (has_claimed_) DropTablesOfDeadRuns();
    connection_.Run("DO RELEASE_ALL_LOCKS()");
  } catch (const std::exception&) {
    try {
      // A server that is busy or waiting does not notice the connection close, and keeps its locks.
      Connection cleaner(address_, kCleanUpTime, kCleanUpTime);
      EndFrom(cleaner);
      DropHiddenTables(cleaner);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next run drops them.
    }
  }
}

void Session::ClaimTable(const std::string& name) {
  has_claimed_ = true;
  // A lock's name has at most 64 characters.
  const size_t hash = std::hash<std::string>()(FoldCase(SqlNameOf({schema_, name})));
  if (connection_.Value(fmt::format("SELECT GET_LOCK('wharf table {:x}', {})", hash,
                                    LockSeconds(lock_timeout_))) == "1")
    return;
  throw Error(Code::kUnavailable, "another export is writing the table {}", Quoted(name))
      .Hint("try again, or raise --lock-timeout");
}

void Session::DropTablesOfDeadRuns() {
  for (const Row& row :
       connection_.Query(fmt::format("SELECT table_name FROM information_schema.tables WHERE "
                                     "table_schema = {} AND table_name REGEXP "
                                     "'^_wharf_(stage|old|mark|rows|shares)_[0-9a-f]{{16}}$' AND "
                                     "IS_FREE_LOCK(CONCAT('{}', RIGHT(table_name, 16)))",
                                     Literal(schema_), kRunLock))) {
    TryToRun(connection_, "DROP TABLE IF EXISTS " + SqlNameOf({schema_, row[0]}));
  }
}

std::string Session::HiddenName(std::string_view role) const {
  return fmt::format("_wharf_{}_{}", role, id_);
}

std::string Session::Hidden(std::string_view role) const {
  return SqlNameOf({schema_, HiddenName(role)});
}

bool Session::Exists(Connection& connection, std::string_view role) const {
  return FindTable(connection, {schema_, HiddenName(role)}).has_value();
}

std::string Session::CreateMark() const {
  return fmt::format("CREATE TABLE {} (id int PRIMARY KEY) ENGINE=InnoDB", Hidden("mark"));
}

void Session::DropHiddenTables(Connection& connection) const {
  if (!has_hidden_tables_) return;
  if (is_shared_ && Exists(connection, "shares")) EndJoined(connection);
  connection.Run(fmt::format("DROP TABLE IF EXISTS {}, {}, {}{}", Hidden("stage"), Hidden("old"),
                             Hidden("mark"),
                             is_shared_ ? fmt::format(", {}, {}", SharedRows(), Shares()) : ""));
}

void Session::Join(const std::string& shares) {
  connection_.Run(fmt::format("INSERT INTO {} VALUES ('{}')", shares, id_));
  connection_.Run("COMMIT");
}

void Session::EndJoined(Connection& connection) const {
  for (const Row& row : connection.Query(fmt::format(
           "SELECT IS_USED_LOCK(CONCAT('{}', id)) AS number FROM {} HAVING number IS NOT NULL",
           kRunLock, Shares())))
    TryToRun(connection, fmt::format("KILL CONNECTION {}", std::stoull(row[0])));
}

void Session::ExpectCommitSoon() {
  second_ = std::async(std::launch::async, [address = address_, timeout = lock_timeout_] {
    return std::make_unique<Connection>(address, timeout);
  });
}

/// The server does not tell how a transaction ended, so this one leaves a row in a table of its
/// own. False if the user may not have such a table.
bool Session::MarkTransaction() {
  try {
    // On this connection the DDL would commit. A table that could not be dropped is not created.
    if (!second_.valid()) ExpectCommitSoon();
    const std::unique_ptr<Connection> other = second_.get();
    other->Run("DROP TABLE IF EXISTS " + Hidden("mark"));
    ExpectHiddenTables();
    other->Run(CreateMark());
  } catch (const Error&) {
    ThrowIfStopRequested();
    return false;
  }
  try {
    connection_.Run(fmt::format("INSERT INTO {} (id) VALUES (1)", Hidden("mark")));
  } catch (const ServerError& error) {
    // Any other error may have rolled the transaction back.
    if (!error.IsDenial() && error.number() != ER_TABLE_DEF_CHANGED) throw;
    return false;
  }
  return true;
}

void Session::BeginSealed() {
  connection_.Run("COMMIT");
  connection_.Run("XA START " + Literal(HiddenName("calls")));
  is_sealed_ = true;
}

void Session::Commit() {
  if (is_sealed_) {
    const std::string id = Literal(HiddenName("calls"));
    connection_.Run("XA END " + id);
    return Publish("XA COMMIT " + id + " ONE PHASE", nullptr);
  }
  if (!MarkTransaction()) return Publish("COMMIT", nullptr);
  Publish("COMMIT", [&](Connection& other) -> std::optional<bool> {
    if (!Exists(other, "mark")) return std::nullopt;
    return !other.Query("SELECT id FROM " + Hidden("mark")).empty();
  });
}

void Session::RenameStage(const std::string& table, bool replaces) {
  // That the stage is gone proves nothing, since another run may have dropped it. An "old" table
  // does.
  if (!replaces) connection_.Run(CreateMark());
  Publish(fmt::format("RENAME TABLE {} TO {}, {} TO {}", replaces ? table : Hidden("mark"),
                      Hidden("old"), Stage(), table),
          [&](Connection& other) -> std::optional<bool> {
            if (Exists(other, "old")) return true;
            return Exists(other, "stage") ? std::optional(false) : std::nullopt;
          });
}

void Session::Publish(const std::string& statement, const Inquiry& inquire) {
  ThrowIfStopRequested();
  // A stop need not wait for a lock, where the outcome can be found out.
  if (statement == "COMMIT" || !inquire) connection_.OutlastStop(kPatience);
  try {
    connection_.Run(statement);
  } catch (const ServerError&) {
    throw;
  } catch (const Error& lost) {
    const std::optional<bool> took_effect = inquire ? AskOutcome(inquire) : std::nullopt;
    if (!took_effect) {
      throw Error(
          Code::kOutcomeUnknown,
          "the commit got no reply, so the table holds either all of the new rows or none: {}",
          lost.cause())
          .Hint("look at the table before running again");
    }
    if (!*took_effect) throw;
  }
}

std::optional<bool> Session::AskOutcome(const Inquiry& inquire) const {
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  for (; std::chrono::steady_clock::now() < deadline;
       std::this_thread::sleep_for(std::chrono::milliseconds(200))) {
    try {
      Connection other(address_, kPatience, kPatience);
      EndFrom(other);
      // Until the session has ended, its statement may still take effect.
      if (other.Value(fmt::format("SELECT GET_LOCK({}, 1)", RunLock(id_))) == "1")
        return inquire(other);
    } catch (const Error&) {
      if (StopRequested()) break;
    }
  }
  return std::nullopt;
}

/// By its lock, because after a restart its number may be another session's.
void Session::EndFrom(Connection& other) const {
  const std::string number = other.Value(fmt::format("SELECT IS_USED_LOCK({})", RunLock(id_)));
  if (!number.empty()) TryToRun(other, fmt::format("KILL CONNECTION {}", std::stoull(number)));
}

}  // namespace wharf::mysql
