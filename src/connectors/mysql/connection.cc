#include "connectors/mysql/connection.h"

#include <errmsg.h>
#include <mysqld_error.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <condition_variable>
#include <future>

#include "base/cancel.h"
#include "base/file.h"
#include "base/strings.h"
#include "connectors/mysql/upload.h"

namespace wharf::mysql {
namespace {

using Clock = std::chrono::steady_clock;

// Numbers that only MySQL's headers name.
constexpr unsigned kUserLockDeadlock = 3058;
constexpr unsigned kSessionKilled = 3169;
constexpr unsigned kIdleTooLong = 4031;
constexpr unsigned kMixedEngines = 6414;

constexpr auto kLockFaults =
    std::to_array<unsigned>({ER_LOCK_WAIT_TIMEOUT, ER_LOCK_DEADLOCK, kUserLockDeadlock});
constexpr auto kEndsSession = std::to_array<unsigned>(
    {ER_SERVER_SHUTDOWN, ER_CONNECTION_KILLED, ER_QUERY_INTERRUPTED, ER_NET_READ_ERROR,
     ER_NET_READ_INTERRUPTED, ER_NET_ERROR_ON_WRITE, ER_NET_WRITE_INTERRUPTED, kSessionKilled});
/// These are about the statement, whatever its rows.
constexpr auto kHarmlessWarnings =
    std::to_array<unsigned>({ER_WARN_DEPRECATED_SYNTAX, ER_BINLOG_UNSAFE_STATEMENT, kMixedEngines});

/// Sets whatever a server's own defaults could turn against the guarantees.
constexpr std::string_view kSessionSettings =
    "SET NAMES utf8mb4, sql_mode = "
    "'ANSI_QUOTES,STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION', "
    "time_zone = '+00:00', autocommit = 0, completion_type = 0, foreign_key_checks = 1, "
    "unique_checks = 1, "
    "sql_safe_updates = 0, sql_big_selects = 1, sql_select_limit = 18446744073709551615, sql_notes "
    "= 1, "
    "sql_quote_show_create = 1, lc_messages = 'en_US', wait_timeout = 86400, "
    "net_read_timeout = 600, net_write_timeout = 600, max_sort_length = 16384, sort_buffer_size = "
    "8388608, tmp_table_size = 134217728";

Error Describe(MYSQL* handle) {
  const bool waited = std::ranges::contains(kLockFaults, mysql_errno(handle));
  return Error(waited ? Code::kUnavailable : Code::kDatabase, "MySQL: {}", mysql_error(handle))
      .Hint(waited ? "another session is using the table; try again, or raise --lock-timeout" : "");
}

/// Tells when a stop request has gone unheeded for long enough.
class StopTimer {
 public:
  bool IsDue(std::chrono::seconds grace) {
    if (!StopRequested()) return false;
    if (!seen_) seen_ = Clock::now();
    return Clock::now() - *seen_ >= grace;
  }

 private:
  std::optional<Clock::time_point> seen_;
};

Handle LogInUnlessStopped(const Address& address, std::chrono::seconds grace) {
  std::packaged_task<Handle()> task([address] { return LogIn(address); });
  std::future<Handle> handle = task.get_future();
  std::thread(std::move(task)).detach();
  for (StopTimer timer; handle.wait_for(kCancelPollInterval) != std::future_status::ready;) {
    if (timer.IsDue(grace)) ThrowIfStopRequested();
  }
  return handle.get();
}

}  // namespace

ServerError::ServerError(MYSQL* handle)
    : Error(Describe(handle)),
      number_(mysql_errno(handle)),
      state_(mysql_sqlstate(handle)),
      text_(mysql_error(handle)) {}

bool ServerError::IsDenial() const {
  return number_ == ER_TABLEACCESS_DENIED_ERROR || number_ == ER_COLUMNACCESS_DENIED_ERROR ||
         number_ == ER_DBACCESS_DENIED_ERROR || number_ == ER_SPECIFIC_ACCESS_DENIED_ERROR;
}

Connection::Connection(const Address& address, std::chrono::milliseconds lock_timeout,
                       std::chrono::seconds grace)
    : name_(address.Name()), grace_(grace), handle_(LogInUnlessStopped(address, grace)) {
  // A descriptor of its own, since the library closes its one as soon as the connection fails.
  watcher_ = std::jthread([this, socket = File::Inherited(mysql_get_socket(handle_.get()), name_)](
                              const std::stop_token& closing) { Watch(closing, socket.fd()); });
  // MariaDB joins by hash only when allowed to, which a key without an index needs.
  Run(fmt::format("{0}, lock_wait_timeout = {1}, innodb_lock_wait_timeout = {1}, {2}",
                  kSessionSettings, LockSeconds(lock_timeout),
                  is_mariadb() ? "max_statement_time = 0, join_cache_level = 4"
                               : "max_execution_time = 0, information_schema_stats_expiry = 0"));
}

void Connection::Watch(const std::stop_token& closing, int socket) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any pause;
  for (StopTimer timer; !is_lost_ && !timer.IsDue(grace_);) {
    if (pause.wait_for(lock, closing, kCancelPollInterval,
                       [&] { return closing.stop_requested(); }))
      return;
  }
  is_lost_ = true;
  shutdown(socket, SHUT_RDWR);
}

void Connection::Fail() {
  const unsigned number = mysql_errno(handle_.get());
  const bool is_from_client = number >= CR_MIN_ERROR && number <= CR_MAX_ERROR;
  if (is_from_client || std::ranges::contains(kEndsSession, number) ||
      (number == kIdleTooLong && !is_mariadb()))
    is_lost_ = true;
  if (!is_lost_) throw ServerError(handle_.get());
  ThrowIfStopRequested();
  throw Error(Code::kUnavailable, "lost the connection to {}: {}", name_,
              mysql_error(handle_.get()));
}

void Connection::Call(std::string_view sql) {
  Run(sql);
  int next = 0;
  while (next == 0) {
    mysql_free_result(mysql_use_result(handle_.get()));
    next = mysql_next_result(handle_.get());
  }
  if (next > 0 || mysql_errno(handle_.get()) != 0) Fail();
}

uint64_t Connection::Run(std::string_view sql) {
  if (mysql_real_query(handle_.get(), sql.data(), sql.size()) != 0) Fail();
  return mysql_affected_rows(handle_.get());
}

uint64_t Connection::Load(std::string_view sql, std::span<const std::string_view> pieces) {
  Upload upload = {.later = pieces};
  OfferUpload(handle_.get(), &upload);
  const int failed = mysql_real_query(handle_.get(), sql.data(), sql.size());
  OfferUpload(handle_.get(), nullptr);
  if (failed != 0) Fail();
  return mysql_affected_rows(handle_.get());
}

Statement Connection::Prepare(std::string_view sql) {
  Statement statement(mysql_stmt_init(handle_.get()));
  if (statement == nullptr || mysql_stmt_prepare(statement.get(), sql.data(), sql.size()) != 0)
    Fail();
  return statement;
}

uint64_t Connection::Execute(const Statement& statement, std::string parameters) {
  const auto number = static_cast<uint32_t>(statement->stmt_id);
  parameters.insert(0, reinterpret_cast<const char*>(&number), sizeof number);
  MYSQL* const handle = handle_.get();
  if (handle->methods->db_command(handle, COM_STMT_EXECUTE, parameters.data(), parameters.size(), 1,
                                  nullptr) != 0 ||
      mysql_read_query_result(handle) != 0)
    Fail();
  return mysql_affected_rows(handle);
}

void Connection::Read(std::string_view sql, const RowReader& read) {
  Run(sql);
  const std::unique_ptr<MYSQL_RES, decltype(&mysql_free_result)> result(
      mysql_use_result(handle_.get()), mysql_free_result);
  if (result == nullptr) Fail();
  std::vector<std::optional<std::string_view>> values(mysql_num_fields(result.get()));
  while (char* const* row = mysql_fetch_row(result.get())) {
    const auto* lengths = mysql_fetch_lengths(result.get());
    for (size_t i = 0; i < values.size(); ++i) {
      values[i] =
          row[i] == nullptr ? std::nullopt : std::optional(std::string_view(row[i], lengths[i]));
    }
    read(values);
  }
  if (mysql_errno(handle_.get()) != 0) Fail();
}

std::vector<Row> Connection::Query(std::string_view sql) {
  std::vector<Row> rows;
  Read(sql, [&](auto values) {
    Row& row = rows.emplace_back();
    for (const auto& value : values) row.emplace_back(value.value_or(""));
  });
  return rows;
}

std::string Connection::Warning() {
  const unsigned count = mysql_warning_count(handle_.get());
  if (count == 0) return "";
  const std::vector<Row> warnings = Query("SHOW WARNINGS");
  for (const Row& warning : warnings) {
    if (!std::ranges::contains(kHarmlessWarnings, std::stoul(warning[1]))) return warning[2];
  }
  return warnings.size() < count ? "the server gave more warnings than it lists" : "";
}

void Connection::RequireNoWarning() {
  if (const std::string warning = Warning(); !warning.empty())
    throw Error(Code::kDatabase, "MySQL warns: {}", warning);
}

void Connection::Interrupt(const Address& address) const noexcept {
  if (is_lost_) return;
  try {
    constexpr std::chrono::seconds kPatience{5};
    Connection(address, kPatience, kPatience)
        .Run(fmt::format("KILL QUERY {}", mysql_thread_id(handle_.get())));
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it then runs to its end.
  }
}

void Connection::ForgetInterruption() {
  // One that came too late for its statement hits the next.
  mysql_query(handle_.get(), "DO 0");
}

std::string Literal(std::string_view text) { return Enclose(ReplaceAll(text, "\\", "\\\\"), '\''); }

int64_t LockSeconds(std::chrono::milliseconds timeout) {
  constexpr int64_t kYear = 31'536'000;
  // As elsewhere, 0 stands for no limit.
  return timeout.count() == 0
             ? kYear
             : std::min(std::chrono::ceil<std::chrono::seconds>(timeout).count(), kYear);
}

}  // namespace wharf::mysql
