#include "connectors/sql/sql_sink.h"

#include <algorithm>

#include "base/strings.h"
#include "connectors/sql/call_sink.h"
#include "connectors/sql/load_strategy.h"
#include "connectors/sql/merge_load.h"
#include "connectors/sql/row_feed.h"
#include "connectors/sql/shared_load.h"
#include "connectors/sql/state_table.h"
#include "engine/options.h"
#include "engine/position.h"

namespace wharf {
namespace {

/// Rows go straight into their table.
class DirectLoad : public Load {
 public:
  DirectLoad(Database& database, const Recipe& recipe, const LoadSpec& spec,
             const ExportRequest& request)
      : database_(database), recipe_(recipe), spec_(spec), verifies_(request.verify) {
    for (const std::string& statement : recipe.before) database.Execute(statement);
    if (verifies_ && recipe.shape == Recipe::Shape::kKeep) before_ = ReadTable();
    feed_ = std::make_unique<RowFeed>(database, database.OpenWriter(recipe, spec),
                                      RowFeed::OptionsFor(recipe, spec, request));
  }

  std::unique_ptr<Part> Encode(std::span<const Column> columns) const override {
    return feed_->Encode(columns);
  }
  void Stage(std::shared_ptr<const Part> part, RefusalHandler on_refusal) override {
    feed_->Stage(std::move(part), std::move(on_refusal));
  }

  Receipt Finish(const KeyFeed& feed_keys) override {
    Receipt receipt = feed_->Finish(feed_keys);
    if (verifies_) RequireSameRows(feed_->digest(), ReadTable() - before_, kChangedRowsHint);
    for (const std::string& statement : recipe_.after) database_.Execute(statement);
    receipt.notes = recipe_.notes;
    if (receipt.skipped > 0) {
      receipt.notes.push_back(fmt::format("a trigger or rule kept {} out of the table",
                                          Counted(receipt.skipped, "row")));
    }
    return receipt;
  }

  void Commit() override { database_.Commit(); }

 private:
  Digest ReadTable() const { return ReadDigest(database_, recipe_.destination, spec_.columns); }

  Database& database_;
  const Recipe& recipe_;
  const LoadSpec& spec_;
  bool verifies_;
  Digest before_;
  std::unique_ptr<RowFeed> feed_;
};

class SqlSink : public Sink, PositionStore {
 public:
  SqlSink(std::unique_ptr<Database> database, const ExportRequest& request)
      : database_(std::move(database)),
        request_(request),
        name_(request.table.empty() ? TableName() : TableName::Parse(request.table)),
        state_(*database_, request.state_table.empty() ? TableName{name_.schema, "_wharf_state"}
                                                       : TableName::Parse(request.state_table)) {}

  std::string Name() const override {
    return fmt::format("table {} in {}", Quoted(name_.Text()), database_->Name());
  }
  std::string LocalPath() const override { return database_->LocalPath(); }

  std::optional<ExistingTarget> Open(const std::string& default_table) override {
    if (name_.name.empty()) name_.name = default_table;
    if (name_.name.empty())
      throw Error(Code::kUsage, "the source has no name to give the table")
          .Hint("pass --table NAME");
    table_ = database_->OpenTable(name_);
    if (!table_) {
      if (request_.mode == Mode::kUpdate)
        throw Error(Code::kNotFound, "{} does not exist, so it has no rows to update", Name());
      if (request_.no_create)
        throw Error(Code::kNotFound, "{} does not exist, and --no-create was given", Name());
      return std::nullopt;
    }
    if (table_->is_indirect &&
        (request_.mode == Mode::kOverwrite || request_.mode == Mode::kRecreate)) {
      throw Error(Code::kRefused, "{} does not hold its own rows, so --mode {} cannot be made safe",
                  Name(), ModeName(request_.mode))
          .Hint("name the table behind it");
    }
    if (request_.mode != Mode::kRecreate)
      return ExistingTarget{table_->columns, table_->primary_key};
    RefuseDependents(*table_);
    return std::nullopt;
  }

  TargetColumn NewColumn(const Field& field) const override { return database_->NewColumn(field); }

  bool HasSql() const override { return true; }
  std::string System() const override { return database_->System(); }
  void ExpectKey(size_t columns) override { database_->ExpectKey(columns); }
  PositionStore* Positions() override { return this; }

  LoadMethod Prepare(const LoadSpec& spec) override {
    spec_ = spec;
    spec_.scope = Scope(spec.limits);
    recipe_ = ChooseRecipe(*database_, name_, table_, request_, spec_);
    const bool merges = recipe_.merge.has_value();
    LoadMethod method = {.name = recipe_.name,
                         .reason = recipe_.reason,
                         .statements = recipe_.before,
                         .locks = recipe_.locks,
                         .caveat = recipe_.caveat,
                         .wants_row_ids = merges,
                         .counts_in_target = merges,
                         .most_tasks = recipe_.stage ? request_.connections : 0};
    if (recipe_.stage)
      method.statements.insert_range(method.statements.begin(), recipe_.stage->create);
    method.statements.append_range(merges ? DescribeMerge(*database_, recipe_, spec_, request_)
                                          : std::vector{recipe_.bulk_statement});
    method.statements.append_range(recipe_.after);
    std::erase(method.statements, "");
    return method;
  }

  std::unique_ptr<Load> Begin() override {
    has_begun_ = true;
    if (recipe_.stage && !request_.dry_run)
      return BeginSharedLoad(*database_, recipe_, spec_, request_);
    if (recipe_.merge) return BeginMerge(*database_, recipe_, spec_, request_);
    return std::make_unique<DirectLoad>(*database_, recipe_, spec_, request_);
  }

  std::string PortableLocation() override { return database_->PortableUrl(); }
  std::unique_ptr<Load> BeginShare(const std::string& invitation, size_t share) override {
    return BeginShareLoad(*database_, spec_, request_, invitation, share);
  }

 private:
  std::string Subject() const override { return name_.name; }

  std::optional<std::string> Claim(const std::string& name) override {
    if (!request_.dry_run && state_.CreateEarly()) {
      const bool existed = table_.has_value();
      table_ = database_->OpenTable(name_);
      if (table_.has_value() != existed) throw PositionMoved();
    }
    claimed_ = state_.Claim(name);
    return claimed_;
  }

  /// A table needs no evidence beyond the witness of its position.
  bool Holds(const std::string& /*evidence*/) override {
    if (!table_ || !claimed_) return false;
    const Census witness = Position::FromText(*claimed_, "").witness;
    bool holds = false;
    database_->Look(
        [&] { holds = EndsWithRows(*database_, *table_, witness, TimeZone(request_.time_zone)); });
    return holds;
  }

  uint64_t Count(const Census& census) override {
    const TimeZone zone(request_.time_zone);
    if (has_begun_) {
      if (request_.dry_run) return census.rows;
      const Table loaded = {.sql_name = recipe_.destination,
                            .columns = spec_.columns,
                            .is_indirect = table_ && table_->is_indirect};
      return CountRows(*database_, loaded, census, zone);
    }
    uint64_t rows = 0;
    if (table_) database_->Look([&] { rows = CountRows(*database_, *table_, census, zone); });
    return rows;
  }

  void Save(const std::string& text) override { state_.Save(text); }
  void Void(const std::function<bool(const std::string&)>& is_void) override {
    state_.Void(is_void);
  }
  std::map<std::string, std::string> List() override { return state_.List(); }
  void Forget(std::span<const std::string> names) override { state_.Forget(names); }

  std::string Scope(std::span<const Limit> limits) const {
    std::vector<std::string> conditions;
    // On a line of its own, in case it ends with a comment.
    if (!request_.replace_where.empty()) conditions.push_back("(" + request_.replace_where + "\n)");
    for (const Limit& limit : limits) conditions.push_back(database_->Condition(limit));
    return conditions.empty() ? "" : "(" + Join(conditions, " AND ") + ")";
  }

  void RefuseDependents(const Table& table) const {
    std::vector<std::string> dependents = table.dependents;
    for (const Reference& reference : table.references) {
      if (!reference.is_own) dependents.push_back("a foreign key of " + reference.from_table);
    }
    if (dependents.empty()) return;
    throw Error(Code::kRefused, "{} cannot be recreated, because it has dependents: {}", Name(),
                Join(dependents, ", "))
        .Hint("use --mode overwrite, which keeps the table");
  }

  std::unique_ptr<Database> database_;
  const ExportRequest& request_;
  TableName name_;
  StateTable state_;
  std::optional<std::string> claimed_;
  bool has_begun_ = false;
  std::optional<Table> table_;
  LoadSpec spec_;
  Recipe recipe_;
};

}  // namespace

std::unique_ptr<Sink> MakeSqlSink(std::unique_ptr<Database> database,
                                  const ExportRequest& request) {
  if (!request.call.empty()) return MakeCallSink(std::move(database), request);
  return std::make_unique<SqlSink>(std::move(database), request);
}

}  // namespace wharf
