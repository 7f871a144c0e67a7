#include "connectors/sql/sql_sink.h"

#include <algorithm>

#include "base/strings.h"
#include "connectors/sql/isolating_writer.h"
#include "connectors/sql/load_strategy.h"
#include "engine/options.h"

namespace wharf {
namespace {

class SqlLoad : public Load {
 public:
  SqlLoad(Database& database, const Recipe& recipe, const LoadSpec& spec)
      : database_(database), recipe_(recipe) {
    Run(recipe.guards);
    if (!recipe.before.empty()) database.Execute(Join(recipe.before, "; "));
    writer_ = database.OpenWriter(recipe, spec);
    // The source rows of a held part stay in memory too.
    if (recipe.isolates)
      isolating_.emplace(database, *writer_, std::min(spec.buffer_bytes / 4, 16 * kMiB));
  }

  std::unique_ptr<Part> Encode(std::span<const Column> columns) const override {
    return writer_->Encode(columns);
  }

  void Stage(std::shared_ptr<const Part> part, RefusalHandler on_refusal) override {
    staged_ += part->rows();
    if (isolating_) {
      isolating_->Add(std::move(part), std::move(on_refusal));
    } else {
      writer_->Write(part, 0, part->rows());
    }
  }

  Receipt Finish() override {
    if (isolating_) isolating_->Flush();
    const uint64_t accounted =
        isolating_ ? isolating_->stored() + isolating_->refused() : writer_->Flush();
    Run(recipe_.after);
    Receipt receipt = {staged_ - std::min(staged_, accounted), recipe_.notes};
    if (receipt.skipped > 0) {
      receipt.notes.push_back(fmt::format("a trigger or rule kept {} out of the table",
                                          Counted(receipt.skipped, "row")));
    }
    return receipt;
  }

  void Commit() override { database_.Commit(); }

 private:
  void Run(const std::vector<Recipe::Step>& steps) {
    for (const Recipe::Step& step : steps) {
      if (database_.Execute(step.sql) && !step.objection.empty()) {
        throw Error(Code::kRefused, "{}", step.objection)
            .Hint("keep that row in the source, or remove what refers to it first");
      }
    }
  }

  Database& database_;
  const Recipe& recipe_;
  std::unique_ptr<BulkWriter> writer_;
  std::optional<IsolatingWriter> isolating_;
  uint64_t staged_ = 0;
};

class SqlSink : public Sink {
 public:
  SqlSink(std::unique_ptr<Database> database, const ExportRequest& request)
      : database_(std::move(database)), request_(request) {
    if (!request.table.empty()) name_ = TableName::Parse(request.table);
  }

  std::string Name() const override {
    return fmt::format("table {} in {}",
                       Quoted(name_.schema.empty() ? name_.name : name_.schema + "." + name_.name),
                       database_->Name());
  }
  std::string LocalPath() const override { return database_->LocalPath(); }

  std::optional<std::vector<TargetColumn>> Open(const std::string& default_table) override {
    if (name_.name.empty()) name_.name = default_table;
    if (name_.name.empty())
      throw Error(Code::kUsage, "the source has no name to give the table")
          .Hint("pass --table NAME");
    table_ = database_->OpenTable(name_);
    if (!table_) {
      if (request_.no_create)
        throw Error(Code::kNotFound, "{} does not exist, and --no-create was given", Name());
      return std::nullopt;
    }
    if (table_->is_indirect && request_.mode != Mode::kAppend) {
      throw Error(Code::kRefused, "{} does not hold its own rows, so --mode {} cannot be made safe",
                  Name(), ModeName(request_.mode))
          .Hint("name the table behind it");
    }
    if (request_.mode != Mode::kRecreate) return table_->columns;
    RefuseDependents(*table_);
    return std::nullopt;
  }

  TargetColumn NewColumn(const Field& field) const override { return database_->NewColumn(field); }

  LoadMethod Prepare(const LoadSpec& spec) override {
    spec_ = spec;
    recipe_ = ChooseRecipe(*database_, name_, table_, request_, spec_);
    LoadMethod method = {.name = recipe_.name, .reason = recipe_.reason, .locks = recipe_.locks};
    for (const Recipe::Step& step : recipe_.guards) method.statements.push_back(step.sql);
    method.statements.append_range(recipe_.before);
    method.statements.push_back(recipe_.bulk_statement);
    for (const Recipe::Step& step : recipe_.after) method.statements.push_back(step.sql);
    return method;
  }

  std::unique_ptr<Load> Begin() override {
    return std::make_unique<SqlLoad>(*database_, recipe_, spec_);
  }

 private:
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
  std::optional<Table> table_;
  LoadSpec spec_;
  Recipe recipe_;
};

}  // namespace

std::unique_ptr<Sink> MakeSqlSink(std::unique_ptr<Database> database,
                                  const ExportRequest& request) {
  return std::make_unique<SqlSink>(std::move(database), request);
}

}  // namespace wharf
