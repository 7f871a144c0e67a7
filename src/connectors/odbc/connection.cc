#include "connectors/odbc/connection.h"

#include <algorithm>
#include <condition_variable>
#include <future>

#include "base/cancel.h"
#include "base/strings.h"
#include "engine/sink.h"

namespace wharf::odbc {
namespace {

constexpr SQLSMALLINT kLongestInfo = 512;
constexpr uintptr_t kLoginSeconds = 30;

std::string FindOracleDriver(const Handle& environment) {
  std::u16string name(kLongestInfo, u'\0');
  SQLSMALLINT length = 0;
  SQLSMALLINT ignored = 0;
  while (SQL_SUCCEEDED(SQLDriversW(environment.get(), SQL_FETCH_NEXT, Chars(name), kLongestInfo,
                                   &length, nullptr, 0, &ignored))) {
    std::string driver = Narrow(name.substr(0, name.find(u'\0')));
    if (LowerAscii(driver).contains("oracle")) return driver;
  }
  throw Error(Code::kNotFound, "no ODBC driver with Oracle in its name is installed")
      .Hint(
          "add Oracle's driver to odbcinst.ini, or end the URL with ?driver=/path/to/libsqora.so");
}

}  // namespace

Connection::Connection(Address address) : address_(std::move(address)) {
  if (address_.needs_oracle_driver()) address_.Set("Driver", FindOracleDriver(environment_), true);
  Connect();
  RequireTransactions();
  canceller_ = std::jthread([this](const std::stop_token& closing) { CancelOnStop(closing); });
}

void Connection::Connect() {
  SQLSetConnectAttrW(handle_.get(), SQL_ATTR_LOGIN_TIMEOUT, AsAttribute(kLoginSeconds), 0);
  // Detached, because ODBC cannot cancel it.
  std::packaged_task<SQLRETURN()> task(
      [handle = handle_, text = Widen(address_.ConnectionString())]() mutable {
        return SQLDriverConnectW(handle.get(), nullptr, Chars(text), SQL_NTS, nullptr, 0, nullptr,
                                 SQL_DRIVER_NOPROMPT);
      });
  std::future<SQLRETURN> connecting = task.get_future();
  std::thread(std::move(task)).detach();
  while (connecting.wait_for(kCancelPollInterval) != std::future_status::ready)
    ThrowIfStopRequested();
  const SQLRETURN status = connecting.get();
  if (SQL_SUCCEEDED(status)) return;
  const Failure failure = FailureOf(handle_, status).value_or(Failure());
  // Not every driver gives a wrong password its own state, and retrying one can lock the account.
  const bool may_pass =
      failure.fault >= Fault::kPassing && !LowerAscii(failure.message).contains("password");
  throw Error(may_pass ? Code::kUnavailable : Code::kIo, "cannot connect to {}: {}",
              address_.Name(), failure.message);
}

void Connection::RequireTransactions() {
  SQLUSMALLINT capable = SQL_TC_NONE;
  SQLGetInfoW(handle_.get(), SQL_TXN_CAPABLE, &capable, sizeof capable, nullptr);
  if (capable == SQL_TC_NONE ||
      SQLSetConnectAttrW(handle_.get(), SQL_ATTR_AUTOCOMMIT, AsAttribute(SQL_AUTOCOMMIT_OFF), 0) !=
          SQL_SUCCESS) {
    throw Error(Code::kRefused,
                "the driver of {} has no transactions, so a failure would leave some of the rows",
                address_.Name());
  }
  definitions_commit_ = capable != SQL_TC_ALL;
}

std::string Connection::Info(SQLUSMALLINT kind) const {
  std::u16string text(kLongestInfo, u'\0');
  SQLSMALLINT bytes = 0;
  SQLGetInfoW(handle_.get(), kind, text.data(), kLongestInfo, &bytes);
  return Narrow(text.substr(0, text.find(u'\0')));
}

void Connection::CancelOnStop(const std::stop_token& closing) {
  std::condition_variable_any alarm;
  std::unique_lock lock(mutex_);
  while (!alarm.wait_for(lock, closing, kCancelPollInterval,
                         [&] { return closing.stop_requested(); })) {
    if (running_ != nullptr && StopRequested()) SQLCancel(running_);
  }
}

bool Connection::Call(const Handle& statement, const std::function<SQLRETURN()>& call) {
  ThrowIfStopRequested();
  const auto set_running = [&](SQLHSTMT handle) {
    const std::scoped_lock lock(mutex_);
    running_ = handle;
  };
  set_running(statement.get());
  const SQLRETURN status = call();
  set_running(nullptr);
  if (const std::optional<Failure> failure = FailureOf(statement, status)) {
    ThrowIfStopRequested();
    Throw(*failure);
  }
  return status != SQL_NO_DATA;
}

std::optional<Connection::Failure> Connection::FailureOf(const Handle& handle,
                                                         SQLRETURN status) const {
  if (status == SQL_SUCCESS || status == SQL_NO_DATA) return std::nullopt;
  Failure worst = {Fault::kNotice, ""};
  for (const Diagnostic& diagnostic : handle.Diagnostics()) {
    const Fault fault = classify_(diagnostic);
    if (fault > worst.fault || worst.message.empty()) worst = {fault, diagnostic.message};
  }
  if (worst.fault == Fault::kNotice && status == SQL_SUCCESS_WITH_INFO) return std::nullopt;
  // Masked first, since a secret may hold a line break.
  std::string message = address_.Mask(worst.message);
  std::ranges::replace(message, '\n', ' ');
  return Failure{std::max(worst.fault, Fault::kOther),
                 message.empty() ? "the driver gave no reason" : std::string(Trim(message))};
}

std::string Connection::ColumnBlamedBy(std::string_view message) const {
  // The earliest clue counts, since a message may go on to quote the row.
  std::pair<size_t, std::string> earliest = {std::string_view::npos, ""};
  for (const auto& [clue, column] : clues_)
    earliest = std::min(earliest, {message.find(clue), column});
  return earliest.second;
}

void Connection::Throw(const Failure& failure) const {
  switch (failure.fault) {
    case Fault::kRow:
      throw RowRefused({failure.message, ColumnBlamedBy(failure.message)}, std::nullopt);
    case Fault::kPassing:
      throw Error(Code::kUnavailable, "ODBC: {}", failure.message)
          .Hint("another session is using the table; try again, or raise --lock-timeout");
    case Fault::kLost:
      throw Error(Code::kUnavailable, "lost the connection to {}: {}", address_.Name(),
                  failure.message);
    default:
      throw Error(Code::kDatabase, "ODBC: {}", failure.message);
  }
}

void Connection::Commit() {
  ConfirmCommit(handle_, SQLEndTran(SQL_HANDLE_DBC, handle_.get(), SQL_COMMIT));
}

void Connection::CommitBy(const std::string& sql) {
  const Handle statement = handle_.NewChild(SQL_HANDLE_STMT);
  std::u16string text = Widen(sql);
  ConfirmCommit(statement, SQLExecDirectW(statement.get(), Chars(text), SQL_NTS));
}

void Connection::ConfirmCommit(const Handle& handle, SQLRETURN status) const {
  if (SQL_SUCCEEDED(status) || status == SQL_NO_DATA) return;
  const Failure failure = FailureOf(handle, status).value_or(Failure());
  // Only these two are sure to be the server's own answer.
  if (failure.fault == Fault::kRow || failure.fault == Fault::kPassing) Throw(failure);
  throw Error(
      Code::kOutcomeUnknown,
      "the commit was not confirmed, so the table holds either all of the new rows or none: {}",
      failure.message)
      .Hint("look at the table before running again");
}

}  // namespace wharf::odbc
