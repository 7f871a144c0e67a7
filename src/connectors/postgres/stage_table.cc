#include "connectors/postgres/stage_table.h"

#include <set>
#include <thread>

#include "base/random_id.h"

namespace wharf::postgres {
namespace {

constexpr std::string_view kPrefix = "_wharf_stage_";

std::string LockKey(const std::string& name) {
  return fmt::format("x'{}'::bigint", name.substr(kPrefix.size()));
}

/// The transactions of other users' sessions in this database that hold a snapshot.
std::set<std::string> SnapshotHolders(Connection& connection) {
  const Result rows = connection.Query(R"(
SELECT pg_stat_clear_snapshot();
SELECT virtualtransaction FROM pg_stat_activity JOIN pg_locks USING (pid)
WHERE locktype = 'virtualxid' AND backend_xmin IS NOT NULL AND usesysid IS NOT NULL
  AND datname = current_database() AND pid <> pg_backend_pid())");
  std::set<std::string> holders;
  for (int row = 0; row < rows.rows(); ++row) holders.insert(rows.Text(row, 0));
  return holders;
}

}  // namespace

const std::string_view kStagesQuery = R"(
SELECT relname, oid::regclass FROM pg_class
WHERE relname > '_wharf_stage_' AND relname < '_wharf_stage_g' AND length(relname) = 29
  AND translate(substr(relname, 14), '0123456789abcdef', '') = '' AND pg_has_role(relowner, 'USAGE'))";

std::string NewStageName() { return std::string(kPrefix) + RandomId(); }

std::string ClaimStage(const std::string& name) {
  return fmt::format("SELECT pg_advisory_xact_lock({})", LockKey(name));
}

void DropAbandonedStages(Connection& connection, const Result& stages) {
  for (int row = 0; row < stages.rows(); ++row) {
    if (!connection
             .Query(
                 fmt::format("SELECT pg_try_advisory_xact_lock({})", LockKey(stages.Text(row, 0))))
             .Flag(0, 0))
      continue;
    try {
      connection.Run("SET LOCAL lock_timeout = '2s'; DROP TABLE IF EXISTS " + stages.Text(row, 1));
    } catch (const ServerError&) {
      continue;
    }
  }
}

void EndSessionsOn(Connection& connection, const std::string& stage) {
  connection.Run(fmt::format(R"(
SELECT pg_stat_clear_snapshot();
SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid)
WHERE relation = to_regclass({}) AND mode = 'RowExclusiveLock' AND datname = current_database()
  AND usename = session_user AND pid <> pg_backend_pid())",
                             Literal(stage)));
}

bool IsStagingObservable(Connection& connection) {
  return connection
      .Query(
          "SELECT current_setting('wal_level') = 'logical' OR EXISTS (SELECT FROM pg_event_trigger "
          "WHERE evtenabled <> 'D')")
      .Flag(0, 0);
}

bool AwaitOpenSnapshots(Connection& connection, std::chrono::steady_clock::duration patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  std::set<std::string> awaited = SnapshotHolders(connection);
  while (!awaited.empty() && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    const std::set<std::string> holders = SnapshotHolders(connection);
    std::erase_if(awaited, [&](const std::string& holder) { return !holders.contains(holder); });
  }
  return awaited.empty();
}

}  // namespace wharf::postgres
