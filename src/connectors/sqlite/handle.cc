#include "connectors/sqlite/handle.h"

#include <mutex>
#include <thread>

#include "base/cancel.h"
#include "base/room.h"

namespace wharf::sqlite {
namespace {

std::string TemporaryFolder(sqlite3* database) {
  char* name = nullptr;
  sqlite3_file_control(database, "main", SQLITE_FCNTL_TEMPFILENAME, static_cast<void*>(&name));
  const std::unique_ptr<char, void (*)(void*)> owned(name, sqlite3_free);
  return name == nullptr ? "TMPDIR" : std::filesystem::path(name).parent_path().string();
}

}  // namespace

Handle::Handle(std::string path, int flags, std::chrono::milliseconds lock_timeout)
    : path_(std::move(path)), lock_timeout_(lock_timeout) {
  // The statistics would put a lock around every allocation.
  static std::once_flag configured;
  std::call_once(configured, [] { sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0); });
  // With "./" before it, a path that starts with "file:" is not taken for a URI.
  const std::string file = path_.starts_with('/') ? path_ : "./" + path_;
  sqlite3* opened = nullptr;
  const int status = sqlite3_open_v2(file.c_str(), &opened, flags | SQLITE_OPEN_NOMUTEX, nullptr);
  database_.reset(opened);
  if (status != SQLITE_OK) throw LastError();
  // Or a user's condition could open any other file, with ATTACH or VACUUM INTO.
  sqlite3_limit(get(), SQLITE_LIMIT_ATTACHED, 0);
  sqlite3_busy_handler(get(), KeepWaiting, this);
  constexpr int kStepsBetweenLooks = 1'000'000;
  sqlite3_progress_handler(
      get(), kStepsBetweenLooks, [](void*) { return static_cast<int>(StopRequested()); }, nullptr);
}

int Handle::KeepWaiting(void* handle, int tries) {
  Handle& self = *static_cast<Handle*>(handle);
  const auto now = std::chrono::steady_clock::now();
  if (tries == 0) self.waiting_since_ = now;
  if (StopRequested() || now - self.waiting_since_ >= self.lock_timeout_) return 0;
  std::this_thread::sleep_for(std::chrono::milliseconds(5));
  return 1;
}

Statement Handle::Prepare(const std::string& sql) const {
  sqlite3_stmt* statement = nullptr;
  const char* rest = nullptr;
  if (sqlite3_prepare_v2(get(), sql.c_str(), -1, &statement, &rest) != SQLITE_OK) throw LastError();
  Statement prepared(statement, sqlite3_finalize);
  if (*rest != '\0') throw Error(Code::kUsage, "the SQL must be one statement");
  return prepared;
}

Rows Handle::Query(const std::string& sql) const {
  Rows rows;
  const auto add_row = [](void* all, int count, char** values, char** /*names*/) {
    auto& row = static_cast<Rows*>(all)->emplace_back();
    for (int i = 0; i < count; ++i) row.emplace_back(values[i] == nullptr ? "" : values[i]);
    return 0;
  };
  if (sqlite3_exec(get(), sql.c_str(), add_row, &rows, nullptr) != SQLITE_OK) throw LastError();
  return rows;
}

bool Handle::HasMoved() const {
  int moved = 0;
  sqlite3_file_control(get(), "main", SQLITE_FCNTL_HAS_MOVED, &moved);
  return moved != 0;
}

bool Handle::TryToRun(sqlite3_stmt* statement) const {
  while (sqlite3_step(statement) == SQLITE_ROW) {
  }
  const int status = sqlite3_reset(statement);
  if (status == SQLITE_OK) return true;
  // A trigger may have rolled the whole transaction back.
  const bool goes_on = sqlite3_get_autocommit(get()) == 0;
  if (goes_on &&
      (status == SQLITE_CONSTRAINT || status == SQLITE_MISMATCH || status == SQLITE_TOOBIG))
    return false;
  throw LastError();
}

bool Handle::BreaksDeferredKey() const {
  int broken = 0;
  int most = 0;
  sqlite3_db_status(get(), SQLITE_DBSTATUS_DEFERRED_FKS, &broken, &most, 0);
  return broken != 0;
}

Error Handle::LastError() const {
  const int code = sqlite3_errcode(get());
  if (code == SQLITE_IOERR && IsDiskFull(path_)) return NoRoomFor(path_);
  // It does not say which file, and has given the room back by now.
  if (code == SQLITE_FULL)
    return NoRoomFor(
        fmt::format("{}, or its temporary files in {}", path_, TemporaryFolder(get())));
  const bool waited = code == SQLITE_BUSY;
  return Error(waited ? Code::kUnavailable : Code::kDatabase, "{}: {}", path_,
               sqlite3_errmsg(get()))
      .Hint(waited ? "another program is using it; try again, or raise --lock-timeout" : "");
}

}  // namespace wharf::sqlite
