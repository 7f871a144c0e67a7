#include "connectors/postgres/connection.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <cstdlib>
#include <thread>

#include "base/cancel.h"
#include "base/strings.h"
#include "base/units.h"

namespace wharf::postgres {
namespace {

std::string OneLine(std::string_view text) {
  std::vector<std::string> lines;
  for (const std::string& line : Split(text, '\n')) {
    if (!Trim(line).empty()) lines.emplace_back(Trim(line));
  }
  return Join(lines, " ");
}

std::string FieldOf(const Result& result, int code) {
  const char* value = PQresultErrorField(result.get(), code);
  return value == nullptr ? "" : value;
}

std::string Explain(const Result& result) {
  constexpr size_t kLongestDetail = 400;
  const std::string detail = FieldOf(result, PG_DIAG_MESSAGE_DETAIL);
  const bool shows_detail = !detail.empty() && detail.size() <= kLongestDetail;
  return OneLine(FieldOf(result, PG_DIAG_MESSAGE_PRIMARY) + (shows_detail ? ". " + detail : ""));
}

Error Describe(const Result& result) {
  constexpr std::string_view kLockNotAvailable = "55P03";
  const bool waited = FieldOf(result, PG_DIAG_SQLSTATE) == kLockNotAvailable;
  // Class 40 is deadlocks and serialization failures.
  const bool is_passing = waited || FieldOf(result, PG_DIAG_SQLSTATE).starts_with("40");
  return Error(is_passing ? Code::kUnavailable : Code::kDatabase, "PostgreSQL: {}", Explain(result))
      .Hint(waited ? "another session is using the table; try again, or raise --lock-timeout"
                   : OneLine(FieldOf(result, PG_DIAG_MESSAGE_HINT)));
}

/// Whether a failure to connect may end by itself. libpq gives no code for one, but a server that
/// answered and said no is the only one to have told its severity.
bool IsPassing(const PGconn* failed) {
  const std::string_view message = PQerrorMessage(failed);
  if (PQconnectionNeedsPassword(failed) != 0 || message.contains("certificate")) return false;
  return !message.contains("FATAL") || message.contains("the database system is") ||
         message.contains("too many") || message.contains("connection slots");
}

PGconn* Connect(Address address) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): the environment is never changed.
  if (std::getenv("PGCONNECT_TIMEOUT") == nullptr)
    address.settings.emplace("connect_timeout", "30");
  std::vector<const char*> keywords;
  std::vector<const char*> values;
  for (const auto& [keyword, value] : address.settings) {
    keywords.push_back(keyword.c_str());
    values.push_back(value.c_str());
  }
  keywords.push_back(nullptr);
  values.push_back(nullptr);
  return PQconnectdbParams(keywords.data(), values.data(), 0);
}

/// Tunes the socket for a steady stream. Either setting is only a wish.
void TuneSocket(int socket) {
  int domain = 0;
  socklen_t size = sizeof domain;
  getsockopt(socket, SOL_SOCKET, SO_DOMAIN, &domain, &size);
  if (domain == AF_UNIX) {
    // By default it would hold less than a millisecond of rows.
    const int bytes = 4 * kMiB;
    setsockopt(socket, SOL_SOCKET, SO_SNDBUF, &bytes, sizeof bytes);
  } else {
    // The kernel sends queued bytes when an acknowledgement arrives, which for a server on the same
    // machine is on that server's core. This does not limit the bytes in flight.
    const int bytes = 64 * kKiB;
    setsockopt(socket, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &bytes, sizeof bytes);
  }
}

}  // namespace

uint64_t Result::Affected() const { return ParseCount(PQcmdTuples(get())).value_or(0); }

ServerError::ServerError(Result result) : Error(Describe(result)), result_(std::move(result)) {}

std::string ServerError::Field(int code) const { return FieldOf(result_, code); }

std::string ServerError::Explanation() const { return Explain(result_); }

Connection::Connection(const Address& address) : name_(address.Name()) {
  // Detached, because libpq cannot be interrupted while it looks up a name or tries several hosts.
  std::packaged_task<Handle()> task([address] { return Handle(Connect(address), PQfinish); });
  connecting_ = task.get_future();
  std::thread(std::move(task)).detach();
}

Connection::~Connection() {
  if (handle_ == nullptr || PQtransactionStatus(handle_.get()) != PQTRANS_ACTIVE) return;
  // A server that is waiting for a lock would not notice the connection close, and keep its own.
  Cancel();
}

void Connection::Abandon() {
  if (PQtransactionStatus(Ready()) != PQTRANS_ACTIVE) return;
  Cancel();
  try {
    for (bool copies = true; copies;) {
      copies = PQresultStatus(ReadResults().back().get()) == PGRES_COPY_OUT;
      if (copies) DrainCopy([](std::string_view) {});
    }
  } catch (const ServerError&) {  // NOLINT(bugprone-empty-catch): that is the cancellation.
  }
}

std::string Connection::Endpoint() {
  return fmt::format("{}:{}", PQhost(Ready()), PQport(Ready()));
}

std::string Connection::Url() {
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> options(PQconninfo(Ready()),
                                                                             PQconninfoFree);
  std::string url = "postgresql://?password=" + PercentEncode(PQpass(Ready()));
  for (const PQconninfoOption* option = options.get(); option->keyword != nullptr; ++option) {
    const std::string_view name = option->keyword;
    if (option->val != nullptr && name != "password" && name != "passfile" && name != "service")
      url += fmt::format("&{}={}", name, PercentEncode(option->val));
  }
  return url;
}

void Connection::Cancel() {
  const std::unique_ptr<PGcancelConn, decltype(&PQcancelFinish)> cancel(
      PQcancelCreate(handle_.get()), PQcancelFinish);
  if (PQcancelStart(cancel.get()) == 0) return;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(2);
  for (PostgresPollingStatusType state = PGRES_POLLING_WRITING;
       (state == PGRES_POLLING_WRITING || state == PGRES_POLLING_READING) &&
       std::chrono::steady_clock::now() < deadline;) {
    if (PollBriefly(PQcancelSocket(cancel.get()),
                    state == PGRES_POLLING_WRITING ? POLLOUT : POLLIN) != 0)
      state = PQcancelPoll(cancel.get());
  }
}

PGconn* Connection::Ready() {
  if (connecting_.valid()) {
    while (connecting_.wait_for(kCancelPollInterval) != std::future_status::ready) CheckStop();
    handle_ = connecting_.get();
    if (PQstatus(handle_.get()) != CONNECTION_OK) {
      const bool needs_password = PQconnectionNeedsPassword(handle_.get()) != 0;
      throw Error(IsPassing(handle_.get()) ? Code::kUnavailable : Code::kDatabase,
                  "cannot connect to {}: {}", name_, OneLine(PQerrorMessage(handle_.get())))
          .Hint(needs_password ? "give the password with --password-file, PGPASSWORD, ~/.pgpass or "
                                 "${env:NAME} in the URL"
                               : "");
    }
    PQsetnonblocking(handle_.get(), 1);
    PQsetNoticeProcessor(handle_.get(), [](void*, const char*) {}, nullptr);
    TuneSocket(PQsocket(handle_.get()));
  }
  return handle_.get();
}

void Connection::CheckStop() {
  if (!StopRequested()) return;
  const auto now = std::chrono::steady_clock::now();
  if (!stop_seen_) stop_seen_ = now;
  if (now - *stop_seen_ >= grace_) ThrowIfStopRequested();
}

Error Connection::Lost() const {
  return {Code::kUnavailable, "lost the connection to {}: {}", name_,
          OneLine(PQerrorMessage(handle_.get()))};
}

void Connection::Wait(int events) {
  CheckStop();
  const int came = PollBriefly(PQsocket(handle_.get()), events);
  if ((came & ~POLLOUT) != 0 && PQconsumeInput(handle_.get()) == 0) throw Lost();
}

void Connection::Flush() {
  while (const int pending = PQflush(handle_.get())) {
    if (pending < 0) throw Lost();
    Wait(POLLIN | POLLOUT);
  }
}

std::vector<Result> Connection::ReadResults(const std::function<void(const Result&)>& read_chunk) {
  Flush();
  std::vector<Result> results;
  while (true) {
    while (PQisBusy(handle_.get()) != 0) Wait(POLLIN);
    const Result result(PQgetResult(handle_.get()));
    if (result.get() == nullptr) break;
    if (PQresultStatus(result.get()) == PGRES_TUPLES_CHUNK) {
      CheckStop();
      read_chunk(result);
      continue;
    }
    results.push_back(result);
    if (PQresultStatus(result.get()) == PGRES_COPY_IN ||
        PQresultStatus(result.get()) == PGRES_COPY_OUT)
      break;
    if (PQresultStatus(result.get()) != PGRES_FATAL_ERROR) continue;
    // Anything but a plain error ends the session. Hyper sends only the older of the two fields.
    if (FieldOf(result, PG_DIAG_SEVERITY_NONLOCALIZED) != "ERROR" &&
        FieldOf(result, PG_DIAG_SEVERITY) != "ERROR")
      throw Lost();
  }
  if (results.empty()) throw Lost();
  if (PQresultStatus(results.back().get()) == PGRES_FATAL_ERROR) throw ServerError(results.back());
  return results;
}

std::vector<Result> Connection::Run(const std::string& sql) {
  if (PQsendQuery(Ready(), sql.c_str()) == 0) throw Lost();
  return ReadResults();
}

void Connection::Stream(const std::string& sql, const std::function<void(const Result&)>& read) {
  constexpr int kRowsAtOnce = 256;
  if (PQsendQuery(Ready(), sql.c_str()) == 0) throw Lost();
  PQsetChunkedRowsMode(handle_.get(), kRowsAtOnce);
  ReadResults(read);
}

void Connection::SendCopyData(std::string_view bytes) {
  // The server copies each message whole before it reads it, so one should fit its cache.
  constexpr size_t kMessageBytes = 128 * kKiB;
  while (!bytes.empty()) {
    const std::string_view message = bytes.substr(0, kMessageBytes);
    if (PQputCopyData(handle_.get(), message.data(), static_cast<int>(message.size())) != 1)
      throw Lost();
    Flush();
    bytes.remove_prefix(message.size());
  }
}

uint64_t Connection::EndCopy() {
  if (PQputCopyEnd(handle_.get(), nullptr) != 1) throw Lost();
  return ReadResults().back().Affected();
}

void Connection::ReceiveCopyData(const std::function<void(std::string_view)>& read) {
  DrainCopy(read);
  ReadResults();
}

void Connection::DrainCopy(const std::function<void(std::string_view)>& read) {
  while (true) {
    char* row = nullptr;
    const int size = PQgetCopyData(handle_.get(), &row, 1);
    const std::unique_ptr<char, decltype(&PQfreemem)> owner(row, PQfreemem);
    if (size < 0) break;
    size == 0 ? Wait(POLLIN) : read({row, static_cast<size_t>(size)});
  }
}

std::string Literal(std::string_view text) {
  return "E" + Enclose(ReplaceAll(text, "\\", "\\\\"), '\'');
}

}  // namespace wharf::postgres
