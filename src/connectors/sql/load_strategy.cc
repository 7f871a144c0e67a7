#include "connectors/sql/load_strategy.h"

#include <algorithm>

namespace wharf {
namespace {

using Names = std::vector<std::string>;
using Shape = Recipe::Shape;

bool ContainsAll(const Names& names, const Names& wanted) {
  return !wanted.empty() && std::ranges::all_of(wanted, [&](const std::string& name) {
    return std::ranges::contains(names, name);
  });
}

/// The columns by which an overwrite can pair old and new rows; empty if the source lacks them.
Names OverwriteKey(const Table& table, const LoadSpec& spec) {
  if (!spec.key.empty()) return spec.key;
  const Names loaded = NamesOf(spec.columns);
  if (ContainsAll(loaded, table.primary_key)) return table.primary_key;
  for (const Reference& reference : table.references) {
    if (ContainsAll(loaded, reference.referenced_columns)) return reference.referenced_columns;
  }
  return {};
}

/// Why the rows cannot go straight into an existing table; empty if they can.
std::string_view ReasonToMerge(const Table& table, const ExportRequest& request,
                               const LoadSpec& spec) {
  if (request.MatchesByKey()) return "only rows that differ are written";
  if (request.mode == Mode::kOverwrite && table.IsReferencedByOthers())
    return "other tables refer to its rows";
  if (!spec.scope.empty()) return "the server checks the rows against --replace-where";
  if (request.KeepsLastOfKey()) return "only the last row of each key is written";
  if (spec.careful && table.RefersToItself())
    return "its rows refer to each other, and the server refused one";
  if (spec.on_cluster) return "the rows of many connections must commit together";
  return "";
}

Merge MergeInto(const Table& table, const ExportRequest& request, const LoadSpec& spec) {
  Merge merge = {
      .matches = request.MatchesByKey(),
      .inserts = request.mode != Mode::kUpdate,
      .removal = request.delete_missing ? Merge::Removal::kUnmatched : Merge::Removal::kNone,
      .key = spec.key,
      .last_wins = request.KeepsLastOfKey(),
      .refers_to_itself = table.RefersToItself()};
  if (request.mode == Mode::kOverwrite) {
    if (table.IsReferencedByOthers()) merge.key = OverwriteKey(table, spec);
    merge.matches = table.IsReferencedByOthers() && !merge.key.empty();
    merge.removal = merge.matches ? Merge::Removal::kUnmatched : Merge::Removal::kAll;
    // The server itself refuses to break a foreign key that does not cascade.
    const bool own_rows_stay = !spec.scope.empty();
    std::ranges::copy_if(table.references, std::back_inserter(merge.guarded),
                         [&](const Reference& reference) {
                           return reference.cascades && (own_rows_stay || !reference.is_own);
                         });
  }
  // A default may number the rows, and a server may want a parent before its child.
  merge.in_source_order =
      spec.on_cluster &&
      (merge.refers_to_itself ||
       std::ranges::any_of(table.columns, [&](const TargetColumn& column) {
         return column.has_default &&
                !std::ranges::contains(spec.columns, column.name, &TargetColumn::name);
       }));
  merge.key_is_unique = !table.has_heirs && ContainsAll(merge.key, table.primary_key);
  std::ranges::copy_if(table.references, std::back_inserter(merge.own_references),
                       &Reference::is_own);
  return merge;
}

Recipe Create(Database& database, const std::string& sql_name, bool replaces,
              const ExportRequest& request, const LoadSpec& spec) {
  if (request.MatchesByKey() && spec.key.empty()) {
    throw Error(Code::kUsage, "the table does not exist, so it has no key to match rows by")
        .Hint("name the columns with --key");
  }
  Recipe recipe = {.shape = Shape::kCreate, .destination = sql_name, .name = "create the table"};
  if (replaces) recipe.before.push_back("DROP TABLE " + sql_name);
  recipe.before.push_back(database.Definition(sql_name, spec));
  // The primary key finds a repeated key by itself, so that case can wait for a careful attempt.
  const bool sorts_keys_out = !spec.key.empty() && (spec.careful || request.dry_run);
  const bool gathers = spec.on_cluster && (spec.careful || spec.method_failed || request.verify ||
                                           !database.CanShareNewTable(spec));
  if (sorts_keys_out || gathers || !spec.bookkeeping.empty() || !spec.scope.empty()) {
    recipe.merge = {.matches = request.MatchesByKey(),
                    .key = spec.key,
                    .key_is_unique = true,
                    .last_wins = true};
  }
  return recipe;
}

Recipe Fill(const Database& database, const Table& table, const ExportRequest& request,
            const LoadSpec& spec) {
  Recipe recipe = {.destination = table.sql_name,
                   .name = "append",
                   .reason = std::string(ReasonToMerge(table, request, spec))};
  for (const TargetColumn& column : spec.columns) {
    if (std::ranges::contains(spec.added, column.name))
      recipe.before.push_back(database.AddColumn(table.sql_name, column));
  }
  if (!recipe.reason.empty()) {
    recipe.merge = MergeInto(table, request, spec);
    recipe.name = recipe.merge->matches ? "merge by key from a temporary table"
                                        : "insert from a temporary table";
  } else if (request.mode == Mode::kOverwrite) {
    recipe.shape = Shape::kEmpty;
    recipe.name = "delete the rows";
    recipe.before.push_back("DELETE FROM " + table.sql_name);
  }
  return recipe;
}

}  // namespace

Recipe ChooseRecipe(Database& database, const TableName& name, const std::optional<Table>& table,
                    const ExportRequest& request, const LoadSpec& spec) {
  Recipe recipe = table && request.mode != Mode::kRecreate
                      ? Fill(database, *table, request, spec)
                      : Create(database, table ? table->sql_name : database.SqlNameOf(name),
                               table.has_value(), request, spec);
  // Savepoints rule out the fastest ways to fill an empty table, so there they wait for a second
  // attempt. So they do where rows refer to each other, and can only be checked all together.
  const bool expects_refusals = request.on_invalid != OnInvalid::kAbort &&
                                recipe.shape == Shape::kKeep &&
                                (recipe.merge || !(table && table->RefersToItself()));
  recipe.isolates = spec.careful || expects_refusals;
  database.Refine(recipe, spec);
  return recipe;
}

}  // namespace wharf
