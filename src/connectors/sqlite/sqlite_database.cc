#include "connectors/sqlite/sqlite_database.h"

#include <fcntl.h>

#include <algorithm>
#include <filesystem>
#include <list>

#include "base/random_id.h"
#include "base/strings.h"
#include "connectors/sql/merge_load.h"
#include "connectors/sqlite/catalog.h"
#include "connectors/sqlite/column_types.h"
#include "connectors/sqlite/insert_writer.h"
#include "connectors/sqlite/key_spellings.h"
#include "connectors/sqlite/row_reader.h"

namespace wharf::sqlite {
namespace {

namespace fs = std::filesystem;

class SqliteDatabase : public Database {
 public:
  SqliteDatabase(std::string path, const ExportRequest& request)
      : path_(std::move(path)), request_(request) {}

  ~SqliteDatabase() override {
    if (!handle_) return;
    sqlite3_progress_handler(handle_->get(), 0, nullptr, nullptr);
    sqlite3_busy_handler(handle_->get(), nullptr, nullptr);
    sqlite3_exec(handle_->get(), "ROLLBACK", nullptr, nullptr, nullptr);
    // After a write has failed, SQLite leaves the journal to be played back by the next read.
    sqlite3_exec(handle_->get(), "PRAGMA schema_version", nullptr, nullptr, nullptr);
    std::error_code ignored;
    if (!created_file_ || fs::file_size(path_, ignored) != 0) return;
    // Removed under the write lock, so no other run can have put anything in it. The lock begins a
    // journal, for which the disk may have no room.
    constexpr const char* kLock = "PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE";
    if (sqlite3_exec(handle_->get(), kLock, nullptr, nullptr, nullptr) == SQLITE_OK &&
        fs::file_size(path_, ignored) == 0) {
      fs::remove(path_, ignored);
    }
  }

  std::string Name() const override { return path_; }
  std::string LocalPath() const override { return path_; }
  std::string System() const override { return "sqlite"; }

  /// A file has one schema, so any other name before a dot is part of the table's.
  std::string SqlNameOf(const TableName& name) const override { return SqlName(PlainName(name)); }

  TargetColumn NewColumn(const Field& field) const override { return sqlite::NewColumn(field); }

  std::optional<Table> OpenTable(const TableName& name) override {
    const bool exists = fs::exists(path_);
    if (!exists && (request_.dry_run || request_.no_create || request_.mode == Mode::kUpdate)) {
      // Its scratch tables let a dry run count.
      handle_ = std::make_unique<Handle>(path_, SQLITE_OPEN_READWRITE | SQLITE_OPEN_MEMORY,
                                         request_.lock_timeout);
      handle_->Query("BEGIN");
      return std::nullopt;
    }
    if (!exists) {
      std::error_code reported_by_open;
      fs::create_directories(fs::path(path_).parent_path(), reported_by_open);
    }
    handle_ = std::make_unique<Handle>(path_, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE,
                                       request_.lock_timeout);
    created_file_ = !exists;
    // The page size counts only for a new file, where larger pages mean fewer splits and writes.
    try {
      handle_->Query(request_.dry_run ? "BEGIN"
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
    if (request_.online && exists &&
        handle_->Query("PRAGMA journal_mode").front().front() != "wal") {
      throw Error(Code::kRefused, "readers of {} wait for any writer, which --online forbids",
                  path_)
          .Hint("switch it to PRAGMA journal_mode = WAL");
    }
    relation_ = DescribeRelation(*handle_, PlainName(name));
    return relation_ ? std::optional(relation_->table) : std::nullopt;
  }

  void Refine(Recipe& recipe, const LoadSpec& spec) override {
    // Else a quoted name that matches no column would be taken for a text.
    if (!spec.scope.empty()) sqlite3_db_config(handle_->get(), SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
    const Relation none;
    const Relation& table = relation_ && recipe.shape != Recipe::Shape::kCreate ? *relation_ : none;
    // OR ABORT overrides a table's own ON CONFLICT, which would skip or replace rows in silence. It
    // overrides those in triggers too, so it is given only where needed.
    const std::string_view verb_suffix = table.has_conflict_clauses ? " OR ABORT" : "";
    const bool checks_keys_last = table.table.RefersToItself() && !recipe.isolates && !recipe.merge;
    insert_ = {.insert = InsertInto(recipe.destination, spec.columns, verb_suffix),
               .columns = spec.columns,
               .row_by_row = table.has_triggers,
               .is_view = table.table.is_indirect,
               .checks_deferred_keys = !checks_keys_last};
    if (checks_keys_last)
      recipe.before.insert(recipe.before.begin(), "PRAGMA defer_foreign_keys = ON");
    // Rows are appended, which needs little cache; indexes are written all over, which needs much.
    const bool has_indexes = table.has_indexes || !spec.key.empty();
    handle_->Query(
        fmt::format("PRAGMA cache_size = -{}", (has_indexes ? spec.buffer_bytes : kMiB) / kKiB));
    if (recipe.reason.empty()) recipe.reason = "one transaction holds all the rows";
    recipe.locks = {
        "the file's write lock: writers wait, and so do readers unless it is in WAL mode"};
    if (recipe.merge) {
      recipe.merge->verb_suffix = verb_suffix;
      if (recipe.merge->matches && recipe.shape == Recipe::Shape::kKeep)
        recipe.merge->lock = AdoptKeySpellings(recipe.destination, spec.columns, recipe.merge->key);
      // ON CONFLICT goes by the collation of the key's index, which may not be that of its column.
      const auto is_text_key = [&](const TargetColumn& column) {
        return column.type.kind != Kind::kInteger && std::ranges::contains(spec.key, column.name);
      };
      recipe.merge->upserts_at_once = recipe.shape == Recipe::Shape::kKeep && !table.has_triggers &&
                                      !table.has_conflict_clauses && !table.is_virtual &&
                                      std::ranges::none_of(spec.columns, is_text_key) &&
                                      CanUpsertAtOnce(table.table, *recipe.merge, spec, request_);
      handle_->Query(fmt::format("PRAGMA temp.cache_size = -{}", spec.buffer_bytes / 2 / kKiB));
      return;
    }
    recipe.name += recipe.isolates ? ", insert under savepoints" : ", insert";
    recipe.bulk_statement = insert_.insert + " VALUES ...";
  }

  std::string IndexScratch(const std::string& name,
                           std::span<const std::string> columns) const override {
    return fmt::format("CREATE INDEX _wharf_{} ON {} ({})", RandomId(), name, SqlNames(columns));
  }

  /// Other programs store dates in several spellings, and as numbers.
  std::string Condition(const Limit& limit) const override {
    if (limit.value.IsNull(0) || !limit.value.type.IsDate()) return Database::Condition(limit);
    return fmt::format("unixepoch({}, 'auto', 'subsec') {} unixepoch({}, 'subsec')",
                       SqlName(limit.column.name), limit.Operator(), Constant(limit.value));
  }

  std::string RowsDiffer(std::span<const TargetColumn> columns, std::string_view a,
                         std::string_view b) const override {
    std::vector<std::string> tests;
    for (const TargetColumn& column : columns)
      tests.push_back(fmt::format("{0}{2} IS {1}{2} COLLATE BINARY", a, b, SqlName(column.name)));
    return fmt::format("0 IN ({})", Join(tests, ", "));
  }

  std::string UpsertStatement(const Upsert& upsert) const override {
    const std::vector<std::string> updated = NamesOf(upsert.updated);
    return fmt::format(
        "INSERT INTO {} AS t ({}) {} ON CONFLICT ({}) DO UPDATE SET ({}) = ({}) WHERE {}",
        upsert.table, SqlNames(upsert.inserted), upsert.select, SqlNames(upsert.key),
        SqlNames(updated), SqlNames(updated, "excluded."),
        RowsDiffer(upsert.updated, "t.", "excluded."));
  }

  LongText LongTextType() const override { return {"TEXT", kMiB}; }
  bool HasTable(const TableName& name) override {
    return !handle_
                ->Query(fmt::format("SELECT 1 FROM pragma_table_list({})",
                                    Enclose(PlainName(name), '\'')))
                .empty();
  }

  std::unique_ptr<BulkWriter> OpenWriter(const Recipe& /*recipe*/,
                                         const LoadSpec& /*spec*/) override {
    return std::make_unique<InsertWriter>(*handle_, insert_,
                                          &writeback_.emplace(File::Open(path_, O_RDONLY)));
  }

  std::unique_ptr<BulkWriter> OpenScratchWriter(const ScratchTable& table) override {
    scratch_inserts_.push_back({InsertInto(table.name, table.columns, ""), table.columns});
    return std::make_unique<InsertWriter>(*handle_, scratch_inserts_.back(), nullptr);
  }

  uint64_t Execute(const std::string& sql) override {
    const int64_t before = sqlite3_total_changes64(handle_->get());
    if (!handle_->TryToRun(handle_->Prepare(sql).get())) {
      throw RowRefused(RefusalFrom(sqlite3_errmsg(handle_->get()), insert_.columns), std::nullopt);
    }
    const int64_t with_triggers = sqlite3_total_changes64(handle_->get()) - before;
    return insert_.is_view ? with_triggers
                           : std::min<int64_t>(with_triggers, sqlite3_changes64(handle_->get()));
  }

  void Savepoint(SavepointStep step) override {
    if (step == SavepointStep::kKeep) RequireWholeKeys();
    Database::Savepoint(step);
  }

  void Read(const std::string& sql, const RowReader& read) override {
    ReadRows(*handle_, sql, read);
  }

  void Commit() override {
    RequireWholeKeys();
    sqlite3_progress_handler(handle_->get(), 0, nullptr, nullptr);
    handle_->Query("COMMIT");
    created_file_ = false;
  }

 private:
  void RequireWholeKeys() const {
    if (handle_->BreaksDeferredKey()) throw RowRefused({std::string(kBrokenKey)}, std::nullopt);
  }

  static std::string InsertInto(const std::string& table, std::span<const TargetColumn> columns,
                                std::string_view verb_suffix) {
    return fmt::format("INSERT{} INTO {} ({})", verb_suffix, table, SqlNames(NamesOf(columns)));
  }

  static std::string PlainName(const TableName& name) {
    return name.schema == "main" ? name.name : name.Text();
  }

  std::string path_;
  const ExportRequest& request_;
  /// Closing any descriptor of a file drops the process's locks on it, so this outlives the handle.
  std::optional<File> writeback_;
  std::unique_ptr<Handle> handle_;
  bool created_file_ = false;  ///< And has not committed to it.
  std::optional<Relation> relation_;
  InsertPlan insert_;
  std::list<InsertPlan> scratch_inserts_;
};

}  // namespace
}  // namespace wharf::sqlite

namespace wharf {

std::unique_ptr<Database> OpenSqlite(const std::string& path, const ExportRequest& request) {
  return std::make_unique<sqlite::SqliteDatabase>(path, request);
}

}  // namespace wharf
