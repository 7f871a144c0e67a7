#include "connectors/mysql/snapshots.h"

#include <algorithm>

#include "base/random_id.h"

namespace wharf::mysql {
namespace {

/// The server renews its list of transactions only if no one has read it for 100 ms.
constexpr std::chrono::milliseconds kPause{120};
constexpr int kMostLooks = 16;

/// With a session's number after it.
const std::string& SourceLock() {
  static const std::string kPrefix = "wharf source " + RandomId();
  return kPrefix;
}

/// The transactions of other sessions. Nothing if the list is not new, which shows in its entry
/// for this very query.
std::optional<std::vector<Row>> OpenTransactions(Connection& connection) {
  connection.Run("START TRANSACTION WITH CONSISTENT SNAPSHOT");
  std::vector<Row> open = connection.Query(fmt::format(
      "SELECT COALESCE(INSTR(trx_query, '{}'), 0) > 0, trx_mysql_thread_id, "
      "trx_started FROM information_schema.innodb_trx "
      "WHERE trx_mysql_thread_id <> 0 AND IS_FREE_LOCK(CONCAT('{}', trx_mysql_thread_id))",
      RandomId(), SourceLock()));
  connection.Run("ROLLBACK");
  if (std::erase_if(open, [](const Row& row) { return row[0] == "1"; }) == 0) return std::nullopt;
  return open;
}

}  // namespace

void MarkAsOwnSource(Connection& connection) {
  connection.Run(fmt::format("DO GET_LOCK(CONCAT('{}', CONNECTION_ID()), 0)", SourceLock()));
}

bool CommitAndAwaitSnapshots(Connection& connection) {
  connection.Run("COMMIT");
  // Under any other level, the look itself would not be listed.
  connection.Run("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ");
  std::optional<std::vector<Row>> older;
  try {
    for (int look = 0; look < kMostLooks; ++look) {
      if (look > 0) std::this_thread::sleep_for(kPause);
      const std::optional<std::vector<Row>> open = OpenTransactions(connection);
      if (!open) continue;
      if (!older) older = open;
      std::erase_if(*older, [&](const Row& row) { return !std::ranges::contains(*open, row); });
      if (older->empty()) return true;
    }
  } catch (const ServerError& error) {
    if (!error.IsDenial()) throw;
  }
  return false;
}

}  // namespace wharf::mysql
