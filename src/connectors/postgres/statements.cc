#include "connectors/postgres/statements.h"

#include <algorithm>

#include "base/strings.h"

namespace wharf::postgres {
namespace {

/// Moves a sequence past the values in its column, and never back.
std::string AdvanceSequence(const Sequence& sequence, const std::string& table) {
  return fmt::format(
      "SELECT setval(seqrelid, greatest(least(loaded, seqmax), seqmin)::bigint) FROM pg_sequence, "
      "{0}, (SELECT min({1}) AS low, max({1}) AS high FROM {2}) AS t, LATERAL (SELECT CASE WHEN "
      "seqincrement > 0 THEN high ELSE low END AS loaded) AS l WHERE seqrelid = {3}::regclass AND "
      "(loaded = last_value OR (loaded > last_value) = (seqincrement > 0))",
      sequence.sql_name, SqlName(sequence.column), table, Literal(sequence.sql_name));
}

}  // namespace

/// A hash join needs no index, only statistics. Ranges of row ids do need one.
std::string IndexScratch(const std::string& name, std::span<const std::string> columns) {
  const std::string analyze = fmt::format("ANALYZE {} ({})", name, SqlNames(columns));
  return columns.front() == kRowIdColumn
             ? fmt::format("CREATE INDEX ON {} ({}); {}", name, SqlNames(columns), analyze)
             : analyze;
}

std::string RowsDiffer(std::span<const TargetColumn> columns, std::string_view a,
                       std::string_view b) {
  const auto row = [&](std::string_view prefix) {
    std::vector<std::string> values;
    for (const TargetColumn& column : columns) {
      values.push_back(fmt::format("{}{}{}{}", prefix, SqlName(column.name),
                                   column.scratch_type.empty() ? "" : "::", column.scratch_type));
    }
    return Join(values, ", ");
  };
  return fmt::format("NOT record_image_eq(ROW({}), ROW({}))", row(a), row(b));
}

void AdvanceSequences(std::span<const Sequence> sequences, std::span<const std::string> loaded,
                      Recipe& recipe) {
  for (const Sequence& sequence : sequences) {
    if (!std::ranges::contains(loaded, sequence.column)) continue;
    if (sequence.can_advance) {
      recipe.after.push_back(AdvanceSequence(sequence, recipe.destination));
    } else {
      recipe.notes.push_back(fmt::format(
          "the user may not move the sequence {} past the loaded values", sequence.sql_name));
    }
  }
}

}  // namespace wharf::postgres
