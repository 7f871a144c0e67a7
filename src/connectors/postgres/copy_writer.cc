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
  // Data exceptions, broken constraints, and a view's check option.
  const std::string state = error.Field(PG_DIAG_SQLSTATE);
  if (!state.starts_with("22") && !state.starts_with("23") && !state.starts_with("44")) return;
  CopyPosition position = FindPosition(error.Field(PG_DIAG_CONTEXT), plan);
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
