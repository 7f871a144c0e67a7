#include "connectors/postgres/commit.h"

#include <thread>

#include "base/cancel.h"

namespace wharf::postgres {
namespace {

constexpr std::chrono::seconds kPatience{15};

/// Whether the transaction `id` committed. Nothing if the server would not say in time.
std::optional<bool> AskOutcome(const Address& address, const std::string& id,
                               const std::string& started) {
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  for (; std::chrono::steady_clock::now() < deadline;
       std::this_thread::sleep_for(std::chrono::milliseconds(200))) {
    try {
      Connection connection(address);
      connection.OutlastStop(kPatience);
      const Result answer = connection.Query(fmt::format(
          "SELECT txid_status({}), extract(epoch FROM pg_postmaster_start_time())", id));
      if (answer.Text(0, 0) == "aborted") return false;
      // After a failover another transaction may have the same number.
      if (answer.Text(0, 0) == "committed")
        return answer.Text(0, 1) == started ? std::optional(true) : std::nullopt;
    } catch (const Error&) {
      if (StopRequested()) break;
    }
  }
  return std::nullopt;
}

}  // namespace

void CommitSurely(Connection& connection, const Address& address) {
  const Result transaction =
      connection.Query("SELECT txid_current(), extract(epoch FROM pg_postmaster_start_time())");
  const std::string id = transaction.Text(0, 0);
  connection.OutlastStop(kPatience);
  try {
    connection.Run("COMMIT");
  } catch (const ServerError&) {
    throw;
  } catch (const Error& lost) {
    const std::optional<bool> committed = AskOutcome(address, id, transaction.Text(0, 1));
    if (!committed) {
      throw Error(
          Code::kOutcomeUnknown,
          "the commit got no reply, so the table holds either all of the new rows or none: {}",
          lost.cause())
          .Hint(fmt::format(
              "look at the table, or run SELECT txid_status({}), before running again", id));
    }
    if (!*committed) throw;
  }
}

}  // namespace wharf::postgres
