#include "connectors/sqlite/sqlite_database.h"

#include <fcntl.h>

#include <filesystem>

#include "base/strings.h"
#include "connectors/sqlite/catalog.h"
#include "connectors/sqlite/column_types.h"
#include "connectors/sqlite/insert_writer.h"

namespace wharf::sqlite {
namespace {

namespace fs = std::filesystem;

class SqliteDatabase : public Database {
 public:
  SqliteDatabase(std::string path, const ExportRequest& request)
      : path_(std::move(path)), request_(request) {}

  ~SqliteDatabase() override {
    if (!created_file_ || !handle_) return;
    // Removed under the write lock, so no other run can have put anything in it.
    sqlite3_progress_handler(handle_->get(), 0, nullptr, nullptr);
    sqlite3_busy_handler(handle_->get(), nullptr, nullptr);
    sqlite3_exec(handle_->get(), "ROLLBACK", nullptr, nullptr, nullptr);
    std::error_code ignored;
    if (sqlite3_exec(handle_->get(), "BEGIN IMMEDIATE", nullptr, nullptr, nullptr) == SQLITE_OK &&
        fs::file_size(path_, ignored) == 0) {
      fs::remove(path_, ignored);
    }
  }

  std::string Name() const override { return path_; }
  std::string LocalPath() const override { return path_; }

  /// A file has one schema, so any other name before a dot is part of the table's.
  std::string SqlNameOf(const TableName& name) const override { return SqlName(PlainName(name)); }

  TargetColumn NewColumn(const Field& field) const override { return sqlite::NewColumn(field); }

  std::optional<Table> OpenTable(const TableName& name) override {
    const bool exists = fs::exists(path_);
    if (!exists && (request_.dry_run || request_.no_create)) return std::nullopt;
    if (!exists) {
      std::error_code reported_by_open;
      fs::create_directories(fs::path(path_).parent_path(), reported_by_open);
    }
    handle_ = std::make_unique<Handle>(path_, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE,
                                       request_.lock_timeout);
    created_file_ = !exists;
    // The page size counts only for a new file, where larger pages mean fewer splits and writes.
    try {
      handle_->Query(request_.dry_run ? "PRAGMA query_only = ON; BEGIN"
                                      : "PRAGMA page_size = 32768; PRAGMA foreign_keys = ON; "
                                        "PRAGMA synchronous = EXTRA; BEGIN IMMEDIATE");
    } catch (const Error&) {
      if (!handle_->HasMoved()) throw;
    }
    // The run that made the file has failed and removed it, while this one waited for the lock.
    if (handle_->HasMoved()) {
      handle_.reset();
      return OpenTable(name);
    }
    relation_ = DescribeRelation(*handle_, PlainName(name));
    return relation_ ? std::optional(relation_->table) : std::nullopt;
  }

  std::string RowsDiffer(std::span<const std::string> columns, std::string_view a,
                         std::string_view b) const override {
    std::vector<std::string> tests;
    for (const std::string& column : columns)
      tests.push_back(fmt::format("{0}{2} IS {1}{2} COLLATE BINARY", a, b, SqlName(column)));
    return fmt::format("0 IN ({})", Join(tests, ", "));
  }

  void Refine(Recipe& recipe, const LoadSpec& spec) override {
    const Relation none;
    const Relation& table = relation_ && recipe.shape != Recipe::Shape::kCreate ? *relation_ : none;
    // OR ABORT overrides a table's own ON CONFLICT, which would skip or replace rows in silence. It
    // overrides those in triggers too, so it is given only where needed.
    const std::string_view verb_suffix = table.has_conflict_clauses ? " OR ABORT" : "";
    for (Recipe::Step& step : recipe.after) {
      if (step.sql.starts_with("INSERT") || step.sql.starts_with("UPDATE"))
        step.sql.insert(step.sql.find(' '), verb_suffix);
    }
    insert_ = {.insert = fmt::format("INSERT{} INTO {} ({})", verb_suffix, recipe.destination,
                                     SqlNames(NamesOf(spec.columns))),
               .columns = spec.columns,
               .row_by_row = table.has_triggers,
               .is_view = table.table.is_indirect,
               .checks_deferred_keys = !table.table.RefersToItself()};
    if (table.table.RefersToItself())
      recipe.before.insert(recipe.before.begin(), "PRAGMA defer_foreign_keys = ON");
    // Rows are appended, which needs little cache; indexes are written all over, which needs much.
    const size_t cache_bytes =
        table.has_indexes || recipe.shape == Recipe::Shape::kMerge ? spec.buffer_bytes : kMiB;
    recipe.before.insert(recipe.before.begin(),
                         fmt::format("PRAGMA cache_size = -{}", cache_bytes / kKiB));
    recipe.name += recipe.isolates ? ", insert under savepoints" : ", insert";
    if (recipe.reason.empty()) recipe.reason = "one transaction holds all the rows";
    recipe.locks = {
        "the file's write lock: writers wait, and so do readers unless it is in WAL mode"};
    recipe.bulk_statement = insert_.insert + " VALUES ...";
  }

  std::unique_ptr<BulkWriter> OpenWriter(const Recipe& /*recipe*/,
                                         const LoadSpec& /*spec*/) override {
    return std::make_unique<InsertWriter>(*handle_, insert_,
                                          writeback_.emplace(File::Open(path_, O_RDONLY)));
  }

  std::optional<std::string> Execute(const std::string& sql) override {
    const Rows rows = handle_->Query(sql);
    return rows.empty() ? std::nullopt : std::optional(rows.front().front());
  }

  void Commit() override {
    sqlite3_progress_handler(handle_->get(), 0, nullptr, nullptr);
    handle_->Query("COMMIT");
    created_file_ = false;
  }

 private:
  static std::string PlainName(const TableName& name) {
    return name.schema.empty() || name.schema == "main" ? name.name : name.schema + "." + name.name;
  }

  std::string path_;
  const ExportRequest& request_;
  /// Closing any descriptor of a file drops the process's locks on it, so this outlives the handle.
  std::optional<File> writeback_;
  std::unique_ptr<Handle> handle_;
  bool created_file_ = false;  ///< And has not committed to it.
  std::optional<Relation> relation_;
  InsertPlan insert_;
};

}  // namespace
}  // namespace wharf::sqlite

namespace wharf {

std::unique_ptr<Database> OpenSqlite(const std::string& path, const ExportRequest& request) {
  return std::make_unique<sqlite::SqliteDatabase>(path, request);
}

}  // namespace wharf
