#include "catalog/catalog.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <sys/file.h>

#include "base/file.h"
#include "base/room.h"
#include "base/settings.h"
#include "catalog/migrations.h"

namespace wharf {
namespace {

namespace fs = std::filesystem;

fs::path MakeHome() {
  const fs::path home = HomeFolder();
  std::error_code error;
  if (fs::create_directories(home, error)) fs::permissions(home, fs::perms::owner_all, error);
  if (error)
    throw Error(Code::kIo, "cannot create {}: {}", home.string(), error.message())
        .Hint("set WHARF_HOME to a folder that you can write");
  return fs::canonical(home);
}

void Bind(sqlite3_stmt* statement, int place, const Json& value) {
  if (value.is_null()) {
    sqlite3_bind_null(statement, place);
  } else if (value.is_number() || value.is_boolean()) {
    sqlite3_bind_int64(
        statement, place,
        value.is_boolean() ? static_cast<int64_t>(value.get<bool>()) : value.get<int64_t>());
  } else {
    const std::string text = value.is_string() ? value.get<std::string>() : ToText(value);
    sqlite3_bind_text64(statement, place, text.data(), text.size(), SQLITE_TRANSIENT, SQLITE_UTF8);
  }
}

Json ReadRow(sqlite3_stmt* statement) {
  Json row = Json::object();
  auto& members = row.get_ref<Json::object_t&>();
  members.reserve(sqlite3_column_count(statement));
  for (int i = 0; i < sqlite3_column_count(statement); ++i) {
    Json& value = members.emplace_back(sqlite3_column_name(statement, i), nullptr).second;
    const int type = sqlite3_column_type(statement, i);
    if (type == SQLITE_INTEGER) value = sqlite3_column_int64(statement, i);
    if (type == SQLITE_TEXT)
      value = reinterpret_cast<const char*>(sqlite3_column_text(statement, i));
  }
  return row;
}

}  // namespace

Catalog::Transaction::Transaction(Catalog& catalog)
    : catalog_(catalog), is_inner_(sqlite3_get_autocommit(catalog.database_.get()) == 0) {
  catalog.Execute(is_inner_ ? "SAVEPOINT inner" : "BEGIN IMMEDIATE");
}

Catalog::Transaction::~Transaction() {
  if (is_open_)
    sqlite3_exec(catalog_.database_.get(),
                 is_inner_ ? "ROLLBACK TO inner; RELEASE inner" : "ROLLBACK", nullptr, nullptr,
                 nullptr);
}

void Catalog::Transaction::Commit() {
  catalog_.Execute(is_inner_ ? "RELEASE inner" : "COMMIT");
  is_open_ = false;
}

Catalog::Catalog() : home_(MakeHome()), database_(nullptr, sqlite3_close_v2) {
  constexpr int kPatienceMillis = 60'000;
  const std::string path = home_ / "catalog.db";
  sqlite3* opened = nullptr;
  const int result =
      sqlite3_open_v2(path.c_str(), &opened,
                      SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
  database_.reset(opened);
  if (result != SQLITE_OK) throw Failure();
  sqlite3_busy_timeout(opened, kPatienceMillis);
  if (std::cmp_not_equal(Number("PRAGMA user_version"), Migrations().size())) Migrate();
  Execute("PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL; PRAGMA secure_delete = FAST");
}

Catalog::~Catalog() = default;

void Catalog::Migrate() {
  // A change of the journal mode does not wait for others.
  const File folder = File::Open(home_, O_RDONLY);
  flock(folder.fd(), LOCK_EX);
  const auto version = static_cast<size_t>(Number("PRAGMA user_version"));
  if (version > Migrations().size())
    throw Error(Code::kRefused, "the catalog in {} was written by a later version of Wharf",
                home_.string())
        .Hint("use that version");
  // WHARF_HOME itself may have been made by someone who lets others in.
  fs::permissions(home_ / "catalog.db", fs::perms::owner_read | fs::perms::owner_write);
  for (const char* name : {"data", "runs"}) {
    fs::create_directory(home_ / name);
    fs::permissions(home_ / name, fs::perms::owner_all);
  }
  Execute("PRAGMA journal_mode = WAL");
  Transaction transaction(*this);
  for (const char* step : Migrations().subspan(version)) Execute(step);
  Execute(fmt::format("PRAGMA user_version = {}", Migrations().size()).c_str());
  transaction.Commit();
}

void Catalog::Execute(const char* statements) {
  if (sqlite3_exec(database_.get(), statements, nullptr, nullptr, nullptr) != SQLITE_OK)
    throw Failure();
}

Error Catalog::Failure() const {
  const int code = sqlite3_errcode(database_.get());
  if (code == SQLITE_FULL ||
      ((code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && IsDiskFull(home_)))
    return NoRoomFor("the catalog in " + home_.string());
  return {code == SQLITE_BUSY ? Code::kUnavailable : Code::kIo, "the catalog: {}",
          sqlite3_errmsg(database_.get())};
}

std::vector<Json> Catalog::Rows(const std::string& sql, const Values& values) {
  auto known = prepared_.find(sql);
  if (known == prepared_.end()) {
    sqlite3_stmt* fresh = nullptr;
    if (sqlite3_prepare_v2(database_.get(), sql.c_str(), -1, &fresh, nullptr) != SQLITE_OK)
      throw Failure();
    known = prepared_.try_emplace(sql, fresh, sqlite3_finalize).first;
  }
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement(known->second.get(),
                                                                        sqlite3_reset);
  for (size_t i = 0; i < values.size(); ++i)
    Bind(statement.get(), static_cast<int>(i + 1), values[i]);
  std::vector<Json> rows;
  while (true) {
    const int result = sqlite3_step(statement.get());
    if (result == SQLITE_DONE) return rows;
    if (result != SQLITE_ROW) throw Failure();
    rows.push_back(ReadRow(statement.get()));
  }
}

Json Catalog::Row(const std::string& sql, const Values& values) {
  std::vector<Json> rows = Rows(sql, values);
  return rows.empty() ? Json() : std::move(rows.front());
}

int64_t Catalog::Number(const std::string& sql, const Values& values) {
  const Json row = Row(sql, values);
  return row.is_null() || row.front().is_null() ? 0 : row.front().get<int64_t>();
}

int64_t Catalog::Change(const std::string& sql, const Values& values) {
  Rows(sql, values);
  return sqlite3_changes64(database_.get());
}

std::string Catalog::Fact(const std::string& name) {
  return TextOf(Row("SELECT value FROM facts WHERE name = ?", {name}), "value");
}

void Catalog::SetFact(const std::string& name, const std::string& value) {
  Change("REPLACE INTO facts VALUES (?, ?)", {name, value});
}

void SpellTimes(Json& row, std::initializer_list<const char*> members) {
  for (const char* member : members) {
    if (Json& time = row[member]; !time.is_null())
      time = IsoTime(Time(std::chrono::milliseconds(time.get<int64_t>())));
  }
}

Json StoredJson(const Json& text) {
  return text.is_null() ? Json() : Json::parse(text.get_ref<const std::string&>());
}

}  // namespace wharf
