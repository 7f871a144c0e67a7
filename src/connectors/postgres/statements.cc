#include "connectors/postgres/statements.h"

#include <algorithm>

#include "base/strings.h"
#include "connectors/postgres/connection.h"
#include "types/time_zone.h"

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

std::string ReadingSettings(const ExportRequest& request) {
  // Given as a name, an offset would count westward.
  const std::string& zone = request.time_zone;
  const bool is_offset = zone.starts_with('+') || zone.starts_with('-');
  return fmt::format(R"(
SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY; SET LOCAL lock_timeout = {};
SET LOCAL idle_in_transaction_session_timeout = 0; SET LOCAL synchronize_seqscans = off;
SET LOCAL max_parallel_workers_per_gather = 0; SET LOCAL jit = off; SET LOCAL client_min_messages = error;
SET LOCAL DateStyle = ISO; SET LOCAL IntervalStyle = postgres; SET LOCAL extra_float_digits = 3;
SET LOCAL bytea_output = hex; SET LOCAL TIME ZONE {})",
                     request.lock_timeout.count(),
                     is_offset
                         ? fmt::format("{}", static_cast<double>(TimeZone(zone).ToLocal(0)) / 3600)
                         : Enclose(zone, '\''));
}

std::string MarkLiteral(const Mark& mark, Axis axis) {
  if (axis == Axis::kNumber) return MarkText(mark, axis);
  return fmt::format("TIMESTAMP{} '{}'", axis == Axis::kInstant ? "TZ" : "", MarkText(mark, axis));
}

std::string AdvisoryLock(const TableName& name) {
  return fmt::format("SELECT pg_advisory_xact_lock(hashtext({}), hashtext({}))",
                     name.schema.empty() ? "current_schema()" : Literal(name.schema),
                     Literal(name.name));
}

std::string TableQuery(const TableName& name) {
  return fmt::format(
      "SELECT 1 FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE relname = {} AND "
      "nspname = {}",
      Literal(name.name),
      name.schema.empty() ? "ANY (current_schemas(false))" : Literal(name.schema));
}

std::string InLastPages(const std::string& table) {
  return fmt::format(
      "ctid >= (SELECT format('(%s,0)', greatest(pg_relation_size({}) / "
      "current_setting('block_size')::int - 256, 0))::tid)",
      Literal(table));
}

}  // namespace wharf::postgres
