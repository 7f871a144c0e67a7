#include "connectors/sql/merge_sql.h"

#include <algorithm>

#include "base/strings.h"

namespace wharf {
namespace {

using Names = std::vector<std::string>;

constexpr std::string_view kActionColumn = "_wharf_action";

std::string Id() { return SqlName(kRowIdColumn); }

std::string Inner() { return SqlName("_wharf_inner"); }

/// Holds for NULL too.
std::string IsFalse(const std::string& condition) {
  return fmt::format("CASE WHEN {} THEN 0 ELSE 1 END = 1", condition);
}

std::string Equal(const Names& left, const std::string& a, const Names& right,
                  const std::string& b) {
  Names pairs;
  for (size_t i = 0; i < left.size(); ++i)
    pairs.push_back(fmt::format("{}{} = {}{}", a, SqlName(left[i]), b, SqlName(right[i])));
  return Join(pairs, " AND ");
}

std::string WithoutNulls(const Names& names) {
  Names tests;
  for (const std::string& name : names) tests.push_back(SqlName(name) + " IS NOT NULL");
  return Join(tests, " AND ");
}

/// Equal values of such a column may still be spelled differently.
bool HasSpellings(const TargetColumn& column) {
  return column.type.kind == Kind::kString || column.type.kind == Kind::kBigDecimal;
}

}  // namespace

std::vector<TargetColumn> MergedColumns(const Database& database, const LoadSpec& spec) {
  std::vector<TargetColumn> columns = spec.columns;
  columns.append_range(spec.bookkeeping);
  columns.push_back(database.NewColumn({std::string(kRowIdColumn), FieldType::Integer()}));
  return columns;
}

MergeSql::MergeSql(const Database& database, const Recipe& recipe, const LoadSpec& spec,
                   const ExportRequest& request)
    : database_(database),
      merge_(recipe.merge.value()),  // NOLINT(bugprone-unchecked-optional-access): it throws.
      spec_(spec),
      dry_run_(request.dry_run),
      is_shared_(recipe.stage && !request.dry_run),
      keeps_keys_(request.delete_missing),
      has_flag_(!request.delete_flag.empty()),
      scope_(spec.scope.empty() ? "1 = 1" : spec.scope),
      rows_{recipe.stage && is_shared_ ? recipe.stage->rows : database.ScratchName(kRowsTable),
            MergedColumns(database, spec)},
      changes_{database.ScratchName("_wharf_changes"), spec.columns, merge_.in_key_order},
      keys_{database.ScratchName("_wharf_keys"), ColumnsNamed(merge_.key)},
      target_(recipe.destination) {
  const auto integer = [&](std::string_view name) {
    return database.NewColumn({std::string(name), FieldType::Integer()});
  };

  changes_.columns.push_back(integer(kActionColumn));
  changes_.columns.push_back(integer(kRowIdColumn));
  if (dry_run_ && recipe.shape == Recipe::Shape::kCreate) {
    target_ = stand_in_.emplace(database.ScratchName("_wharf_target"), spec.columns).name;
  }
  const auto order = std::ranges::find(rows_.columns, spec.order_by, &TargetColumn::name);
  if (order != rows_.columns.end() && order->type.IsNumber() &&
      LowerAscii(order->native_type).ends_with("text")) {
    throw Error(Code::kRefused,
                "the numbers of --order-by are too long for this database to compare");
  }
}

std::vector<TargetColumn> MergeSql::ColumnsNamed(std::span<const std::string> names) const {
  std::vector<TargetColumn> columns = spec_.columns;
  std::erase_if(columns, [&](const TargetColumn& column) {
    return !std::ranges::contains(names, column.name);
  });
  return columns;
}

Names MergeSql::CreateScratchTables() const {
  Names statements;
  if (!is_shared_) statements.push_back(database_.CreateScratch(rows_));
  statements.push_back(database_.CreateScratch(changes_));
  if (keeps_keys_) statements.push_back(database_.CreateScratch(keys_));
  if (stand_in_) statements.push_back(database_.CreateScratch(*stand_in_));
  return statements;
}

std::string MergeSql::OutOfScope() const {
  // A row that deletes its key has no other values to judge it by.
  const std::string excused = has_flag_ ? fmt::format(" OR {} = 1", SqlName(kDeleteColumn)) : "";
  return fmt::format("SELECT {} FROM {} WHERE {}", Id(), rows_.name, IsFalse(scope_ + excused));
}

std::string MergeSql::ReachingOutOfScope() const {
  return fmt::format("SELECT {0} FROM {1} WHERE ({2}) IN (SELECT {2} FROM {3} WHERE {4}){5}", Id(),
                     rows_.name, SqlNames(merge_.key), target_, IsFalse(scope_),
                     has_flag_ ? fmt::format(" AND {} = 1", SqlName(kDeleteColumn)) : "");
}

std::string MergeSql::Losers() const {
  const std::string order = spec_.order_by.empty() ? "" : SqlName(spec_.order_by) + " DESC, ";
  return fmt::format(
      "SELECT {0} FROM (SELECT {0}, ROW_NUMBER() OVER (PARTITION BY {1} ORDER BY {2}{0}{3}) AS "
      "place FROM {4} WHERE {5}) r WHERE place > 1",
      Id(), SqlNames(merge_.key), order, merge_.last_wins ? " DESC" : "", rows_.name,
      WithoutNulls(merge_.key));
}

std::string MergeSql::CountRepeatedKeys() const {
  return fmt::format(
      "SELECT COUNT(*) FROM (SELECT 1 AS one FROM {} GROUP BY {} HAVING COUNT(*) > 1) r",
      rows_.name, SqlNames(merge_.key));
}

std::string MergeSql::CountRespelledKeys() const {
  std::vector<TargetColumn> loose = ColumnsNamed(merge_.key);
  std::erase_if(loose, [](const TargetColumn& column) {
    return !HasSpellings(column) && column.type.kind != Kind::kFloat;
  });
  if (loose.empty()) return "";
  return fmt::format("SELECT COUNT(*) FROM {} s JOIN {} t ON {} WHERE {}", rows_.name, target_,
                     Equal(merge_.key, "t.", merge_.key, "s."),
                     database_.RowsDiffer(loose, "t.", "s."));
}

std::string MergeSql::Mark(const std::string& query) const {
  return fmt::format("INSERT INTO {} ({}) {}", changes_.name, Id(), query);
}

std::string MergeSql::KeepKeysOfMarked() const {
  return fmt::format("INSERT INTO {0} ({1}) SELECT {1} FROM {2} WHERE {3} IN (SELECT {3} FROM {4})",
                     keys_.name, SqlNames(merge_.key), rows_.name, Id(), changes_.name);
}

std::string MergeSql::DropMarked() const {
  return fmt::format("DELETE FROM {0} WHERE {1} IN (SELECT {1} FROM {2})", rows_.name, Id(),
                     changes_.name);
}

std::vector<TargetColumn> MergeSql::Updated() const {
  std::vector<TargetColumn> columns = spec_.columns;
  std::erase_if(columns, [&](const TargetColumn& column) {
    return !HasSpellings(column) && std::ranges::contains(merge_.key, column.name);
  });
  return columns;
}

std::string MergeSql::Differs() const {
  std::vector<TargetColumn> compared;
  Names tests;
  for (const TargetColumn& column : spec_.columns) {
    if (dry_run_ && std::ranges::contains(spec_.added, column.name)) {
      tests.push_back(fmt::format("s.{} IS NOT NULL", SqlName(column.name)));
    } else if (HasSpellings(column) || !std::ranges::contains(merge_.key, column.name)) {
      compared.push_back(column);
    }
  }
  if (!compared.empty()) tests.push_back(database_.RowsDiffer(compared, "t.", "s."));
  return tests.empty() ? "1 = 0" : Join(tests, " OR ");
}

std::string MergeSql::Classify() const {
  const Names names = NamesOf(spec_.columns);
  const std::string unmatched = fmt::format("t.{} IS NULL", SqlName(merge_.key.front()));
  const std::string flagged = has_flag_ ? fmt::format("s.{} = 1", SqlName(kDeleteColumn)) : "1 = 0";
  const std::string action =
      fmt::format("CASE WHEN {} THEN {} WHEN {} THEN {} ELSE {} END", flagged,
                  std::to_underlying(Action::kDelete), unmatched,
                  std::to_underlying(merge_.inserts ? Action::kInsert : Action::kSkip),
                  std::to_underlying(Action::kUpdate));
  // Without a unique key a row may match several, and must still be listed once.
  const std::string place =
      merge_.key_is_unique
          ? "1"
          : fmt::format("ROW_NUMBER() OVER (PARTITION BY s.{0} ORDER BY s.{0})", Id());
  const std::string all = SqlNames(NamesOf(changes_.columns));
  return fmt::format(
      "INSERT INTO {0} ({1}) SELECT {1} FROM (SELECT {2}, {3} AS {4}, s.{5}, {6} AS {7} FROM {8} s "
      "LEFT JOIN {9} t ON {10} WHERE {11} OR {12} OR {13}) r WHERE {7} = 1{14}",
      changes_.name, all, SqlNames(names, "s."), action, SqlName(kActionColumn), Id(), place,
      SqlName("_wharf_place"), rows_.name, target_, Equal(merge_.key, "t.", merge_.key, "s."),
      flagged, unmatched, Differs(),
      merge_.in_key_order ? " ORDER BY " + SqlNames(merge_.key) : "");
}

std::string MergeSql::CountActions() const {
  return fmt::format("SELECT {0}, COUNT(*) FROM {1} GROUP BY {0}", SqlName(kActionColumn),
                     changes_.name);
}

std::string MergeSql::Pending() const {
  // A row with NULL in its key matches nothing, not even itself.
  return fmt::format("SELECT {} FROM {} AND {}", Id(), Written(), WithoutNulls(merge_.key));
}

std::string MergeSql::Written() const {
  return fmt::format("{} WHERE {} <= {}", changes_.name, SqlName(kActionColumn),
                     std::to_underlying(Action::kUpdate));
}

std::string MergeSql::Apply(Action action, const std::string& range) const {
  std::string chosen =
      merge_.matches ? fmt::format("s.{} = {}", SqlName(kActionColumn), std::to_underlying(action))
                     : "1 = 1";
  if (!range.empty()) chosen += fmt::format(" AND s.{} {}", Id(), range);
  if (action == Action::kDelete) {
    return fmt::format("DELETE FROM {} WHERE ({}) IN (SELECT {} FROM {} s WHERE {})", target_,
                       SqlNames(merge_.key), SqlNames(merge_.key, "s."), origin(), chosen);
  }
  if (action == Action::kInsert) {
    const Names names = NamesOf(spec_.columns);
    return fmt::format("INSERT{} INTO {} ({}){} SELECT {} FROM {} s WHERE {}{}", merge_.verb_suffix,
                       target_, SqlNames(names), merge_.insert_suffix, SqlNames(names, "s."),
                       origin(), chosen,
                       merge_.matches || merge_.in_source_order ? " ORDER BY s." + Id() : "");
  }
  std::string condition = Equal(merge_.key, "t.", merge_.key, "s.") + " AND " + chosen;
  if (!merge_.key_is_unique) condition += " AND (" + Differs() + ")";
  return database_.UpdateFrom(target_, origin(), NamesOf(Updated()), condition, merge_);
}

Upsert MergeSql::AtOnce() const {
  const Names names = NamesOf(spec_.columns);
  return {.table = target_,
          .key = merge_.key,
          .inserted = names,
          .updated = Updated(),
          .select =
              fmt::format("SELECT {} FROM {} {} WHERE 1 = 1{}", SqlNames(names), rows_.name,
                          Inner(), merge_.in_key_order ? " ORDER BY " + SqlNames(merge_.key) : ""),
          .alias = Inner(),
          .count_new = fmt::format(
              "SELECT COUNT(*) FROM {} s LEFT JOIN {} t ON {} WHERE t.{} IS NULL", rows_.name,
              target_, Equal(merge_.key, "t.", merge_.key, "s."), SqlName(merge_.key.front()))};
}

std::string MergeSql::HasKeyIn(const std::string& scratch, const std::string& condition) const {
  // The target goes by its own name here, so the alias must be one that no table has.
  return fmt::format("EXISTS (SELECT 1 FROM {} {} WHERE {}{})", scratch, Inner(),
                     Equal(merge_.key, target_ + ".", merge_.key, Inner() + "."), condition);
}

std::string MergeSql::Going() const {
  if (merge_.removal != Merge::Removal::kUnmatched) return scope_;
  if (spec_.expected_unchanged) {
    return fmt::format("{0} AND ({1}) IN (SELECT {1} FROM {2}) AND NOT {3}", scope_,
                       SqlNames(merge_.key), keys_.name, HasKeyIn(rows_.name, ""));
  }
  return scope_ + " AND NOT " + HasKeyIn(rows_.name, "") +
         (keeps_keys_ ? " AND NOT " + HasKeyIn(keys_.name, "") : "");
}

Names MergeSql::Guards(const Reference& reference) const {
  // A row of the same table that is in scope goes too, or is checked after the merge.
  // The referenced columns stand on the left, since a foreign key goes by their collation.
  const auto referring_to = [&](const std::string& hit) {
    return fmt::format("SELECT COUNT(*) FROM {} WHERE {} AND ({}) IN (SELECT {} FROM {} c{})",
                       target_, hit, SqlNames(reference.referenced_columns),
                       SqlNames(reference.columns, "c."), reference.from_table,
                       reference.is_own ? " WHERE " + IsFalse(scope_) : "");
  };
  Names queries = {referring_to(Going())};
  const std::vector<TargetColumn> referenced = ColumnsNamed(reference.referenced_columns);
  if (merge_.matches && !referenced.empty()) {
    queries.push_back(referring_to(HasKeyIn(
        rows_.name, " AND " + database_.RowsDiffer(referenced, target_ + ".", Inner() + "."))));
  }
  return queries;
}

std::string MergeSql::RemoveUnreferenced() const {
  std::string statement = Remove();
  for (const Reference& reference : merge_.own_references) {
    statement += fmt::format(
        " AND NOT EXISTS (SELECT 1 FROM (SELECT DISTINCT {} FROM {}) {} WHERE {})",
        SqlNames(reference.columns), target_, Inner(),
        Equal(reference.referenced_columns, target_ + ".", reference.columns, Inner() + "."));
  }
  return statement;
}

std::string MergeSql::RemoveAfterChanges() const {
  return Remove() + " AND " + WithoutNulls(merge_.key);
}

std::string MergeSql::CountInScope() const {
  return fmt::format("SELECT COUNT(*) FROM {} WHERE {}", target_, scope_);
}

std::string MergeSql::CountGoing() const {
  return fmt::format("SELECT COUNT(*) FROM {} WHERE {}", target_, Going());
}

std::string MergeSql::Remove() const {
  return fmt::format("DELETE FROM {} WHERE {}", target_, Going());
}

}  // namespace wharf
