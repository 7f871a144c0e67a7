#include "connectors/sql/load_strategy.h"

#include <algorithm>

#include "base/strings.h"

namespace wharf {
namespace {

using Names = std::vector<std::string>;

constexpr std::string_view kStage = "_wharf_rows";

bool ContainsAll(const Names& names, const Names& wanted) {
  return std::ranges::all_of(
      wanted, [&](const std::string& name) { return std::ranges::contains(names, name); });
}

std::string Equal(const Names& left, std::string_view a, const Names& right, std::string_view b) {
  return fmt::format("({}) = ({})", SqlNames(left, a), SqlNames(right, b));
}

Recipe Create(const std::string& sql_name, bool replaces, const LoadSpec& spec) {
  Names definitions;
  for (const TargetColumn& column : spec.columns) {
    definitions.push_back(fmt::format("{} {}{}", SqlName(column.name), column.native_type,
                                      column.nullable ? "" : " NOT NULL"));
  }
  Recipe recipe = {
      .shape = Recipe::Shape::kCreate, .name = "create the table", .destination = sql_name};
  if (replaces) recipe.before.push_back("DROP TABLE " + sql_name);
  recipe.before.push_back(fmt::format("CREATE TABLE {} ({})", sql_name, Join(definitions, ", ")));
  return recipe;
}

/// Finds a row of another table that a cascade would change if the target's rows `t` for which
/// `going` holds were removed. The server itself refuses for a foreign key that does not cascade.
Recipe::Step Guard(const Table& table, const Reference& reference, const std::string& going) {
  return {fmt::format("SELECT 1 FROM {} AS c JOIN {} AS t ON {} WHERE {} LIMIT 1",
                      reference.from_table, table.sql_name,
                      Equal(reference.columns, "c.", reference.referenced_columns, "t."), going),
          fmt::format("overwriting would remove or change a row that {} refers to",
                      reference.from_table)};
}

/// The columns by which old and new rows can be paired; empty if the source lacks them.
Names MergeKey(const Table& table, const Names& loaded) {
  if (!table.primary_key.empty() && ContainsAll(loaded, table.primary_key))
    return table.primary_key;
  for (const Reference& reference : table.references) {
    if (ContainsAll(loaded, reference.referenced_columns)) return reference.referenced_columns;
  }
  return {};
}

/// Overwrites a table that others refer to, without deleting the rows that stay.
Recipe Merge(const Database& database, const Table& table, const Names& loaded, const Names& key) {
  const std::string& target = table.sql_name;
  const std::string columns = SqlNames(loaded);
  // A key that is equal but spelled differently, as under a collation that ignores case, is new.
  const auto identical = [&](const Names& names) {
    return fmt::format("{} AND NOT ({})", Equal(names, "t.", names, "s."),
                       database.RowsDiffer(names, "t.", "s."));
  };
  const std::string same_key = identical(key);
  const auto unmatched = [&](const std::string& match) {
    return fmt::format("NOT EXISTS (SELECT 1 FROM {} AS s WHERE {})", kStage, match);
  };
  Recipe recipe = {.shape = Recipe::Shape::kMerge,
                   .name = "merge by key",
                   .reason = "other tables refer to its rows",
                   .destination = std::string(kStage)};
  recipe.before = {fmt::format("CREATE TEMPORARY TABLE {} AS SELECT {} FROM {} LIMIT 0", kStage,
                               columns, target),
                   fmt::format("CREATE UNIQUE INDEX {0}_key ON {0} ({1})", kStage, SqlNames(key))};

  std::vector<Recipe::Step> removal;
  for (const Reference& reference : table.references) {
    if (!reference.cascades) continue;
    Names kept = key;
    std::ranges::copy_if(
        reference.referenced_columns, std::back_inserter(kept), [&](const std::string& name) {
          return std::ranges::contains(loaded, name) && !std::ranges::contains(key, name);
        });
    (reference.is_own ? removal : recipe.after)
        .push_back(Guard(table, reference, unmatched(identical(kept))));
  }
  removal.push_back({fmt::format("DELETE FROM {} AS t WHERE {}", target, unmatched(same_key))});

  std::vector<Recipe::Step> changes;
  Names others = loaded;
  std::erase_if(others, [&](const std::string& name) { return std::ranges::contains(key, name); });
  if (!others.empty()) {
    Names assignments;
    for (const std::string& name : others)
      assignments.push_back(fmt::format("{0} = s.{0}", SqlName(name)));
    changes.push_back({fmt::format("UPDATE {} AS t SET {} FROM {} AS s WHERE {} AND {}", target,
                                   Join(assignments, ", "), kStage, same_key,
                                   database.RowsDiffer(others, "t.", "s."))});
  }
  changes.push_back(
      {fmt::format("INSERT INTO {0} ({1}){2} SELECT {1} FROM {3} AS s WHERE NOT EXISTS (SELECT 1 "
                   "FROM {0} AS t WHERE {4})",
                   target, columns, database.IdentityOverride(), kStage, same_key)});

  // Removing first frees unique values for the new rows. But where rows refer to each other, a new
  // row must exist before an old one can point at it, and that before its former parent can go.
  if (table.RefersToItself()) {
    std::ranges::reverse(changes);
    std::swap(changes, removal);
  }
  recipe.after.append_range(removal);
  recipe.after.append_range(changes);
  return recipe;
}

Recipe Replace(const Database& database, const Table& table, const LoadSpec& spec) {
  const Names loaded = NamesOf(spec.columns);
  const Names key = MergeKey(table, loaded);
  if (table.IsReferencedByOthers() && !key.empty()) return Merge(database, table, loaded, key);
  Recipe recipe = {
      .shape = Recipe::Shape::kReplace, .name = "delete the rows", .destination = table.sql_name};
  for (const Reference& reference : table.references) {
    if (!reference.is_own) recipe.guards.push_back(Guard(table, reference, "1 = 1"));
  }
  recipe.before = {"DELETE FROM " + table.sql_name};
  return recipe;
}

}  // namespace

Recipe ChooseRecipe(Database& database, const TableName& name, const std::optional<Table>& table,
                    const ExportRequest& request, const LoadSpec& spec) {
  Recipe recipe;
  if (!table || request.mode == Mode::kRecreate) {
    recipe = Create(table ? table->sql_name : database.SqlNameOf(name), table.has_value(), spec);
  } else if (request.mode == Mode::kOverwrite) {
    recipe = Replace(database, *table, spec);
  } else {
    recipe = {.name = "append", .destination = table->sql_name};
  }
  // Savepoints rule out the fastest ways to fill an empty table, so there they wait for a second
  // attempt. Rows that refer to each other can only be checked all together.
  const bool expects_refusals =
      request.on_invalid != OnInvalid::kAbort && recipe.shape == Recipe::Shape::kAppend;
  const bool checked_together = table && table->RefersToItself() &&
                                recipe.destination == table->sql_name &&
                                recipe.shape != Recipe::Shape::kCreate;
  recipe.isolates = (spec.careful || expects_refusals) && !checked_together;
  database.Refine(recipe, spec);
  return recipe;
}

}  // namespace wharf
