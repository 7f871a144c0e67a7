#include "connectors/postgres/refiner.h"

#include <algorithm>

#include "connectors/postgres/indexes.h"
#include "connectors/postgres/stage_table.h"
#include "connectors/postgres/statements.h"
#include "connectors/sql/merge_sql.h"
#include "connectors/sql/shared_load.h"

namespace wharf::postgres {
namespace {

using Shape = Recipe::Shape;

/// Below these, more connections and rebuilt indexes cost more than they save.
constexpr uint64_t kParallelFromBytes = 8 * kMiB;
constexpr uint64_t kRebuildFromBytes = 256 * kKiB;
constexpr size_t kMostConnections = 4;
constexpr std::string_view kRelay = "_wharf_relay";
constexpr std::string_view kKeepIdentity = " OVERRIDING SYSTEM VALUE";

/// Raises a setting for this transaction, unless it is higher already.
std::string AllowMemory(std::string_view setting, size_t bytes) {
  return fmt::format(
      "SELECT set_config('{0}', '{1}kB', true) WHERE pg_size_bytes(current_setting('{0}')) < {2}",
      setting, std::min(bytes / kKiB, kMiB), bytes);
}

}  // namespace

std::vector<Wire> WiresOf(std::span<const TargetColumn> columns, const Relation* relation) {
  std::vector<Wire> wires;
  for (const TargetColumn& column : columns) {
    const bool exists = relation != nullptr && relation->wires.contains(column.name);
    wires.push_back(exists ? relation->wires.at(column.name) : WireOfNewColumn(column));
  }
  return wires;
}

void Refiner::Refine() {
  const Relation* const kept = relation && recipe.shape != Shape::kCreate ? &*relation : nullptr;
  if (request.online && relation && (kept == nullptr || !spec.added.empty())) {
    throw Error(Code::kRefused,
                "replacing a table or adding columns makes readers wait, which --online forbids");
  }
  CopyPlan& copy = route.copy;
  copy = {.table = recipe.destination,
          .columns = NamesOf(spec.columns),
          .wires = WiresOf(spec.columns, kept)};
  kept != nullptr ? RefineExisting(*kept) : RefineNew();
  if (recipe.isolates) recipe.before.emplace_back("SET CONSTRAINTS ALL IMMEDIATE");
  if (spec.on_cluster) Share();
  if (recipe.merge) return RefineMerge(*recipe.merge);

  recipe.name +=
      fmt::format(", {} COPY{}{}", copy.IsBinary() ? "binary" : "text",
                  copy.freeze ? " FREEZE" : "", recipe.isolates ? " under savepoints" : "");
  recipe.bulk_statement = copy.Statement();
  if (!copy.relay.empty()) recipe.bulk_statement += "; " + copy.relay;
  if (route.connections == 1) return;
  recipe.name += fmt::format(" on {} connections, rename", route.connections);
  recipe.bulk_statement = route.create_stage + "; " + recipe.bulk_statement;
}

void Refiner::RefineNew() {
  if (relation) recipe.locks = {"ACCESS EXCLUSIVE on the old table: readers and writers wait"};
  recipe.reason = "one transaction creates and fills it";
  // An older snapshot would find the table empty, were its rows not frozen.
  route.freezes_last = recipe.merge || recipe.isolates;
  if (route.freezes_last) return;
  route.copy.freeze = true;
  if (!spec.key.empty()) {
    LoadSpec without_key = spec;
    without_key.key.clear();
    recipe.before.back() = database.Definition(recipe.destination, without_key);
    recipe.after = {
        AllowMemory("maintenance_work_mem", 2 * spec.buffer_bytes),
        fmt::format("ALTER TABLE {} ADD PRIMARY KEY ({})", recipe.destination, SqlNames(spec.key))};
  }
  const bool worth_it = !relation && !request.verify && !spec.on_cluster && spec.threads > 1 &&
                        spec.source_bytes.value_or(0) >= kParallelFromBytes;
  if (worth_it && !IsStagingObservable(connection) &&
      AwaitOpenSnapshots(connection, std::chrono::milliseconds(50)))
    UseStage();
}

void Refiner::UseStage() {
  const std::string stage = NewStageName();
  route.connections = std::min(spec.threads, kMostConnections);
  route.create_stage = CreateHidden(stage);
  recipe.before = {ClaimStage(stage)};
}

/// Has the rows go into the new table while it is called `stage`. Returns what creates it.
std::string Refiner::CreateHidden(const std::string& stage) {
  route.copy.freeze = false;
  route.copy.table = database.SqlNameOf({name.schema, stage});
  recipe.after.insert(recipe.after.begin(), fmt::format("ALTER TABLE {} RENAME TO {}",
                                                        route.copy.table, SqlName(name.name)));
  recipe.reason = "no one sees a new table until it has its name";
  // Created under its own name, so that its constraints are named after it.
  return fmt::format("{}; ALTER TABLE {} RENAME TO {}", std::exchange(recipe.before, {}).front(),
                     recipe.destination, stage);
}

void Refiner::Share() {
  route.shared = {NewStageName(), NewStageName()};
  SharedStage& stage = recipe.stage.emplace(database.SqlNameOf({name.schema, route.shared[0]}),
                                            database.SqlNameOf({name.schema, route.shared[1]}));
  stage.create = {recipe.merge
                      ? fmt::format("CREATE UNLOGGED TABLE {} ({}) WITH (autovacuum_enabled = off)",
                                    stage.rows, ScratchDefinitions(MergedColumns(database, spec)))
                      : CreateHidden(route.shared[0]),
                  "CREATE UNLOGGED TABLE " + SharesDefinition(stage.shares)};
  recipe.after.push_back(
      fmt::format("DROP TABLE {}{}", recipe.merge ? stage.rows + ", " : "", stage.shares));
  recipe.name = recipe.merge ? "tasks COPY into an unlogged table, " + recipe.name
                             : "tasks fill a hidden table, rename";
}

void Refiner::RefineExisting(const Relation& table) {
  const std::string& sql_name = table.table.sql_name;
  route.copy.constrained_columns = table.constrained_columns;
  const std::string keep_writers_out =
      table.can_lock_fully ? fmt::format("LOCK TABLE {} IN SHARE ROW EXCLUSIVE MODE", sql_name)
                           : "";
  if (request.mode == Mode::kOverwrite) {
    recipe.locks = {"EXCLUSIVE: writers wait, readers do not"};
  } else if (recipe.merge && (recipe.merge->matches || request.verify)) {
    recipe.merge->lock = keep_writers_out;
    recipe.locks = {"SHARE ROW EXCLUSIVE, once the rows are staged: writers wait, readers do not"};
  } else if (request.verify) {
    // Rows that others added meanwhile would be taken for this run's.
    if (table.can_lock_fully) recipe.before.push_back(keep_writers_out);
    recipe.locks = {"SHARE ROW EXCLUSIVE: writers wait, readers do not"};
  } else {
    recipe.locks = {"ROW EXCLUSIVE: neither readers nor writers wait"};
  }
  if (!spec.added.empty())
    recipe.locks = {"ACCESS EXCLUSIVE, to add columns: readers and writers wait"};

  if (!recipe.merge) {
    recipe.reason = "the rows commit together, so they take one connection";
    if (recipe.shape == Shape::kEmpty) TruncateIfSafe(table);
    if (!table.copy_obstacle.empty()) UseRelay(table);
  }
  AdvanceSequences(table.sequences, route.copy.columns, recipe);
}

void Refiner::RefineMerge(Merge& merge) {
  merge.insert_suffix = kKeepIdentity;
  // Another session reads the stage, so this transaction must take no row out of it.
  const bool takes_all = merge.key.empty() && spec.scope.empty() && !merge.in_source_order;
  merge.streams = spec.on_cluster && takes_all && route.copy.IsBinary() &&
                  (recipe.shape == Shape::kCreate || (relation && relation->copy_obstacle.empty()));
  if (merge.streams) recipe.bulk_statement = route.copy.Statement();
  // Rows that a policy hides from a guard could still be hit by a cascade; this makes it an error.
  merge.before_guard = "SET LOCAL row_security = off";
  // Compiling the statements would take longer than it saves.
  connection.Run("SET LOCAL jit = off; " + AllowMemory("work_mem", spec.buffer_bytes));
}

/// TRUNCATE shows older snapshots an empty table unless the new rows are frozen, and rows cannot
/// be frozen under a savepoint.
void Refiner::TruncateIfSafe(const Relation& table) {
  const std::string obstacle = request.online    ? "that makes readers wait"
                               : recipe.isolates ? "the server refused a row"
                                                 : table.truncate_obstacle;
  if (!obstacle.empty()) {
    recipe.reason = "it is not truncated, because " + obstacle;
    return;
  }
  recipe.name = "truncate";
  recipe.reason = "nothing depends on its old rows";
  recipe.before.back() = "TRUNCATE " + table.table.sql_name;
  recipe.locks = {"ACCESS EXCLUSIVE: readers and writers wait"};
  route.copy.freeze = true;
  if (spec.source_bytes.value_or(kRebuildFromBytes) < kRebuildFromBytes) return;
  const IndexRebuild rebuild = PlanIndexRebuild(connection, table.table.sql_name);
  if (rebuild.drop.empty()) return;
  recipe.name += ", build the indexes afterwards";
  recipe.before.append_range(rebuild.drop);
  recipe.after.push_back(AllowMemory("maintenance_work_mem", 2 * spec.buffer_bytes));
  recipe.after.append_range(rebuild.create);
}

void Refiner::UseRelay(const Relation& table) {
  recipe.before.push_back(database.CreateScratch({std::string(kRelay), spec.columns}));
  recipe.reason = "rows pass through a temporary table, because " + table.copy_obstacle;
  route.copy.table = kRelay;
  route.copy.relay =
      fmt::format("INSERT INTO {0} ({1}){2} SELECT {1} FROM {3}; TRUNCATE {3}",
                  table.table.sql_name, SqlNames(route.copy.columns), kKeepIdentity, kRelay);
}

}  // namespace wharf::postgres
