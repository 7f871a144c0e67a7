#include "connectors/postgres/copy_writer.h"

#include <algorithm>
#include <charconv>

#include "base/strings.h"
#include "connectors/postgres/copy_encoder.h"

namespace wharf::postgres {
namespace {

struct CopyPosition {
  std::optional<uint64_t> row;
  std::string column;
};

/// Reads "COPY t, line 3, column v: ..." by its shape, since the words follow the server's
/// language.
CopyPosition FindPosition(const std::string& context, const CopyPlan& plan) {
  for (const std::string& line : Split(context, '\n')) {
    if (!line.starts_with("COPY ")) continue;
    // The table's name may hold commas and digits too, so it is passed over as a whole.
    const std::string table = "COPY " + TableName::Parse(plan.table).name;
    if (!line.starts_with(table)) continue;
    const size_t digits = line.find_first_of("0123456789", table.size());
    if (digits == std::string::npos) continue;
    uint64_t number = 0;
    const char* const end = line.data() + line.size();
    const std::string_view rest(std::from_chars(&line[digits], end, number).ptr, end);
    if (number == 0) continue;
    CopyPosition position = {number - 1};
    const std::string_view named = rest.starts_with(", ") ? rest.substr(rest.find(' ', 2) + 1) : "";
    for (const std::string& column : plan.columns) {
      if (named == column || named.starts_with(column + ":")) position.column = column;
    }
    return position;
  }
  return {};
}

/// Whether the load could have gone on had one row been different.
bool IsFaultOfRow(const ServerError& error, const CopyPosition& position) {
  const std::string state = error.Field(PG_DIAG_SQLSTATE);
  // Data exceptions, broken constraints, a view's check option, and a trigger's RAISE.
  for (const std::string_view prefix : {"22", "23", "44", "P0001"}) {
    if (state.starts_with(prefix)) return true;
  }
  // A row or an index entry that is too large.
  if (state.starts_with("54")) return position.row.has_value();
  // Some types report bad text as a syntax error, and row security shares its code with missing
  // rights.
  return state.starts_with("42") &&
         (!position.column.empty() ||
          error.Field(PG_DIAG_SOURCE_FUNCTION) == "ExecWithCheckOptions");
}

}  // namespace

bool CopyPlan::IsBinary() const { return !std::ranges::contains(wires, Wire::kServerText); }

std::string CopyPlan::Statement() const {
  return fmt::format("COPY {} ({}) FROM STDIN (FORMAT {}{})", table, SqlNames(columns),
                     IsBinary() ? "binary" : "text", freeze ? ", FREEZE" : "");
}

std::unique_ptr<Part> CopyPlan::Encode(std::span<const Column> values) const {
  return IsBinary() ? EncodeBinary(values, wires) : EncodeText(values);
}

void ThrowIfRowRefused(const ServerError& error, const CopyPlan& plan) {
  CopyPosition position = FindPosition(error.Field(PG_DIAG_CONTEXT), plan);
  if (!IsFaultOfRow(error, position)) return;
  if (position.column.empty()) position.column = error.Field(PG_DIAG_COLUMN_NAME);
  const auto constrained = plan.constrained_columns.find(error.Field(PG_DIAG_CONSTRAINT_NAME));
  if (position.column.empty() && constrained != plan.constrained_columns.end())
    position.column = constrained->second;
  throw RowRefused({error.Explanation(), position.column}, position.row);
}

void CopyWriter::Write(const std::shared_ptr<const Part>& part, size_t begin, size_t end) {
  if (!copying_) {
    connection_.Run(plan_.Statement());
    copying_ = true;
    if (plan_.IsBinary()) connection_.SendCopyData(kBinaryHeader);
  }
  connection_.SendCopyData(static_cast<const BytesPart&>(*part).Rows(begin, end));
}

uint64_t CopyWriter::Flush() {
  if (!std::exchange(copying_, false)) return 0;
  if (plan_.IsBinary()) connection_.SendCopyData(kBinaryTrailer);
  try {
    const uint64_t copied = connection_.EndCopy();
    return plan_.relay.empty() ? copied : connection_.Run(plan_.relay).front().Affected();
  } catch (const ServerError& error) {
    ThrowIfRowRefused(error, plan_);
    throw;
  }
}

}  // namespace wharf::postgres
