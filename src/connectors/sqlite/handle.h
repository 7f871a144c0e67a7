#pragma once

#include <sqlite3.h>

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "base/error.h"

namespace wharf::sqlite {

using Statement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;
/// NULL is the empty text.
using Rows = std::vector<std::vector<std::string>>;

/// An open database, used by one thread at a time. Waits and long statements honour a stop request.
class Handle {
 public:
  /// `flags` are those of sqlite3_open_v2.
  Handle(std::string path, int flags, std::chrono::milliseconds lock_timeout);
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;

  sqlite3* get() const { return database_.get(); }

  Statement Prepare(const std::string& sql) const;
  /// Runs one or more statements, and returns all their rows.
  Rows Query(const std::string& sql) const;

  /// Runs a statement to its end. Returns false if a constraint refused it, and the transaction
  /// goes on.
  bool TryToRun(sqlite3_stmt* statement) const;

  /// Whether a foreign key would fail the commit.
  bool BreaksDeferredKey() const;

  /// The failure of the last call.
  Error LastError() const;
  /// Whether the path no longer leads to the file that was opened.
  bool HasMoved() const;

 private:
  static int KeepWaiting(void* handle, int tries);

  std::string path_;
  std::chrono::milliseconds lock_timeout_;
  std::chrono::steady_clock::time_point waiting_since_;
  std::unique_ptr<sqlite3, decltype(&sqlite3_close_v2)> database_{nullptr, sqlite3_close_v2};
};

}  // namespace wharf::sqlite
