#pragma once

#include <libpq-fe.h>

#include <chrono>
#include <functional>
#include <future>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "connectors/postgres/address.h"

namespace wharf::postgres {

/// The rows of one statement.
class Result {
 public:
  explicit Result(PGresult* result) : result_(result, PQclear) {}

  PGresult* get() const { return result_.get(); }
  int rows() const { return PQntuples(get()); }
  bool IsNull(int row, int column) const { return PQgetisnull(get(), row, column) != 0; }
  /// Empty for NULL.
  std::string Text(int row, int column) const { return PQgetvalue(get(), row, column); }
  bool Flag(int row, int column) const { return Text(row, column) == "t"; }
  int64_t Integer(int row, int column) const { return std::stoll(Text(row, column)); }
  /// The rows that the statement changed or copied.
  uint64_t Affected() const;

 private:
  std::shared_ptr<PGresult> result_;
};

/// An error that the server reported.
class ServerError : public Error {
 public:
  explicit ServerError(Result result);

  /// One of libpq's PG_DIAG fields; empty if absent.
  std::string Field(int code) const;
  /// The message with its detail.
  std::string Explanation() const;

 private:
  Result result_;
};

/// One session, used by one thread at a time. A wait ends with `Code::kCancelled` on a stop
/// request, and a lost connection is `Code::kUnavailable`. Closing it rolls back what is not
/// committed.
class Connection {
 public:
  /// Connects in the background; the first use waits for that.
  explicit Connection(const Address& address);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  /// Runs one or more statements, and returns the result of each. After a COPY that awaits data,
  /// only `SendCopyData` and `EndCopy` may follow.
  std::vector<Result> Run(const std::string& sql);
  /// The result of the last statement.
  Result Query(const std::string& sql) { return Run(sql).back(); }

  /// Runs a query, and gives its rows to `read` a few at a time.
  void Stream(const std::string& sql, const std::function<void(const Result&)>& read);

  void SendCopyData(std::string_view bytes);
  /// Returns the rows stored.
  uint64_t EndCopy();
  /// After a COPY that sends data: gives each row to `read`.
  void ReceiveCopyData(const std::function<void(std::string_view)>& read);

  /// Ends the statement that an exception left running, if any, and drops its results.
  void Abandon();
  /// The host and port that it reached.
  std::string Endpoint();
  /// A URL with every setting that it used, the password too.
  std::string Url();

  /// For committing and cleaning up: from now on a stop request ends a wait only after `grace`.
  void OutlastStop(std::chrono::seconds grace) { grace_ = grace; }

 private:
  using Handle = std::unique_ptr<PGconn, decltype(&PQfinish)>;

  PGconn* Ready();
  void Cancel();
  void DrainCopy(const std::function<void(std::string_view)>& read);
  void CheckStop();
  void Wait(int events);
  void Flush();
  std::vector<Result> ReadResults(const std::function<void(const Result&)>& read_chunk = nullptr);
  Error Lost() const;

  std::string name_;
  std::future<Handle> connecting_;
  Handle handle_{nullptr, PQfinish};
  std::chrono::steady_clock::duration grace_{};
  std::optional<std::chrono::steady_clock::time_point> stop_seen_;
};

/// A text as a SQL literal, whatever the server's settings.
std::string Literal(std::string_view text);

}  // namespace wharf::postgres
