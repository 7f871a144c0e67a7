#pragma once

// The life of a run in the catalog:
//
//   queued -> running -> done | failed | cancelled | unknown
//
// A running run's worker holds a lock on its log. So any process can tell that it has died, and a
// worker outlives the server that started it.

#include <functional>

#include "base/file.h"
#include "catalog/rights.h"

namespace wharf {

enum class RunFile : uint8_t { kLog, kRejects, kProgress };
std::filesystem::path PathOf(const Catalog& catalog, int64_t object, int64_t run, RunFile kind);
/// Opens its log for appending.
File OpenLog(const Catalog& catalog, int64_t object, int64_t run);
/// Each line gets the time.
void WriteLog(const File& log, std::string_view text);

/// Moves the content of a file of rejected rows to the end of another.
void AppendAndRemove(const std::string& from, const std::string& to);

struct RunOrder {
  /// "manual", "schedule" or "trigger".
  std::string cause = "manual";
  std::string user;
  /// `reset` and `assume`.
  Json arguments = Json::object();
  /// The `PrivateFolder` of a `wharf run` that will start it; empty for the server.
  std::string host;
  /// The run that began its chain of triggers.
  int64_t origin = 0;
};

/// Returns its id. One that is waiting already serves for this order too.
int64_t Enqueue(Catalog& catalog, int64_t object, const RunOrder& order);
/// The same for a user, who needs the right to, and is refused while the queue is full.
int64_t Submit(Catalog& catalog, const Caller& caller, int64_t object, const Json& arguments,
               const std::string& host = "");
/// Enqueues each object whose time has come, once however many times it has missed.
void EnqueueDue(Catalog& catalog);

struct Ending {
  /// As `wharf export --json` prints it. A workbook's has `sheets`.
  Json report;
  /// The target may hold some of the rows.
  bool is_partial = false;
  /// Runs in the transaction that ends a run which has succeeded.
  std::function<void()> record;
  /// Of a dry run: the plan and the counts, for people.
  std::string summary;

  static Ending Failure(const Error& error);
};

/// Ends a run, queues what it triggers and whom it notifies, all at once. Does nothing if it no
/// longer has the status `from`.
void EndRun(Catalog& catalog, int64_t run, const Ending& ending, std::string_view from = "running");
/// Ends or queues again those whose worker has died.
void SettleDeadRuns(Catalog& catalog);
/// One that is queued ends at once. One that is running rolls back, unless it has begun to commit.
void CancelIfActive(Catalog& catalog, int64_t run);
/// The same for a user. Refused if it has ended.
void Cancel(Catalog& catalog, const Caller& caller, int64_t run);

struct RunFilter {
  /// 0 for any.
  int64_t object = 0;
  std::string status;
  /// The `next` of the page before.
  int64_t before = 0;
  int64_t limit = 0;
  /// A part of its object's path or its command's name, in any case of ASCII.
  std::string search;
  std::string tag;
};

/// `items`, latest first, and `next` if there may be more.
Json ListRuns(Catalog& catalog, const Caller& caller, const RunFilter& filter);
/// With its `report`, or while it runs its `progress`.
Json DescribeRun(Catalog& catalog, const Caller& caller, int64_t run);
bool HasEnded(const Json& described);
/// The path of its log, or for a caller who may download, of its rejected rows. It may not exist.
std::filesystem::path FileOfRun(Catalog& catalog, const Caller& caller, int64_t run, RunFile kind);

}  // namespace wharf
