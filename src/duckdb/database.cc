#include "duckdb/database.h"

#include <arrow/c/bridge.h>

#include "base/error.h"
#include "base/strings.h"
#include "formats/arrow/arrow_status.h"
#include "formats/arrow/arrow_texts.h"

namespace wharf::duckdb {
namespace {

/// Calls an ADBC function, whose last parameter takes its error.
template <typename Function, typename... Arguments>
void Call(Function function, Arguments... arguments) {
  AdbcError error = {};
  if (function(arguments..., &error) == ADBC_STATUS_OK) return;
  const std::string message = error.message == nullptr ? "DuckDB failed" : error.message;
  if (error.release != nullptr) error.release(&error);
  // The rest repeats the statement.
  throw Error(Code::kDatabase, "{}", message.substr(0, message.find('\n')));
}

class Statement {
 public:
  explicit Statement(AdbcConnection& connection) { Call(AdbcStatementNew, &connection, get()); }
  Statement(const Statement&) = delete;
  Statement& operator=(const Statement&) = delete;
  ~Statement() { AdbcStatementRelease(get(), nullptr); }

  AdbcStatement* get() { return &statement_; }

 private:
  AdbcStatement statement_ = {};
};

}  // namespace

Database::Database(const std::string& time_zone, int64_t now,
                   const std::vector<std::string>& settings) {
  Call(AdbcDatabaseNew, &database_);
  for (const auto& [name, value] : {std::pair{"driver", "libduckdb.so"},
                                    {"entrypoint", "duckdb_adbc_init"},
                                    {"threads", "1"},
                                    {"autoinstall_known_extensions", "false"},
                                    {"autoload_known_extensions", "false"}}) {
    Call(AdbcDatabaseSetOption, &database_, name, value);
  }
  Call(AdbcDatabaseInit, &database_);
  Call(AdbcConnectionNew, &connection_);
  Call(AdbcConnectionInit, &connection_, &database_);
  Query("SET temp_directory = ''");
  for (const std::string& setting : settings) Query(setting);
  Query("SET TimeZone = " + Enclose(time_zone, '\''));
  Query("SET Calendar = 'gregorian'");
  Query("SET enable_external_access = false");
  Query("SET lock_configuration = true");
  for (const std::string_view name : {"now", "get_current_timestamp", "transaction_timestamp"})
    Query(fmt::format("CREATE MACRO {}() AS to_timestamp({})", name, now));
  for (const std::string_view name : {"today", "\"current_date\""})
    Query(fmt::format("CREATE MACRO {}() AS now()::DATE", name));
}

Database::~Database() {
  AdbcConnectionRelease(&connection_, nullptr);
  AdbcDatabaseRelease(&database_, nullptr);
}

arrow::RecordBatchVector Database::Query(const std::string& sql) {
  Statement statement(connection_);
  Call(AdbcStatementSetSqlQuery, statement.get(), sql.c_str());
  ArrowArrayStream stream = {};
  Call(AdbcStatementExecuteQuery, statement.get(), &stream, nullptr);
  auto batches = Unwrap(arrow::ImportRecordBatchReader(&stream))->ToRecordBatches();
  if (!batches.ok()) throw Error(Code::kDatabase, "{}", batches.status().message());
  return std::move(batches).ValueUnsafe();
}

std::vector<std::vector<std::string>> Database::Texts(const std::string& sql) {
  std::vector<std::vector<std::string>> columns;
  for (const auto& batch : Query(sql)) {
    columns.resize(batch->num_columns());
    for (int i = 0; i < batch->num_columns(); ++i) {
      ForEachText(batch->column_data(i), [&](std::optional<std::string_view> text) {
        columns[i].emplace_back(text.value_or(""));
      });
    }
  }
  return columns;
}

void Database::Ingest(const std::string& table, const arrow::RecordBatch& rows, bool create) {
  Statement statement(connection_);
  Call(AdbcStatementSetOption, statement.get(), ADBC_INGEST_OPTION_TARGET_TABLE, table.c_str());
  Call(AdbcStatementSetOption, statement.get(), ADBC_INGEST_OPTION_MODE,
       create ? ADBC_INGEST_OPTION_MODE_CREATE : ADBC_INGEST_OPTION_MODE_APPEND);
  ArrowArrayStream stream = {};
  Check(arrow::ExportRecordBatchReader(Unwrap(arrow::RecordBatchReader::Make({rows.Slice(0)})),
                                       &stream));
  Call(AdbcStatementBindStream, statement.get(), &stream);
  Call(AdbcStatementExecuteQuery, statement.get(), nullptr, nullptr);
}

}  // namespace wharf::duckdb
