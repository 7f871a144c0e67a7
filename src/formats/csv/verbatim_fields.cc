#include "formats/csv/verbatim_fields.h"

#include <map>
#include <ranges>

namespace wharf::csv {
namespace {

/// From the first field that was asked for to the last.
std::string RecordText(std::span<const Column> written, size_t row) {
  const char* begin = nullptr;
  const char* end = nullptr;
  for (const Column& column : written) {
    if (column.type.kind == Kind::kNull) continue;
    if (begin == nullptr) begin = column.Text(row).data();
    end = column.Text(row).data() + column.Length(row);
  }
  return {begin, end};
}

void DropRows(const std::map<uint32_t, MalformedRecord>& dropped, Batch& batch) {
  std::vector<uint32_t> kept;
  for (uint32_t row = 0; row < batch.rows; ++row) {
    if (!dropped.contains(row)) kept.push_back(row);
  }
  batch.Keep(kept, dropped | std::views::values | std::ranges::to<std::vector>());
}

}  // namespace

void DecodeFields(const Schema& schema, Batch& batch, const FieldDecoder& decode) {
  const std::vector<Column> written = batch.columns;
  std::map<uint32_t, MalformedRecord> dropped;
  for (size_t i = 0; i < written.size(); ++i) {
    if (written[i].type.kind == Kind::kNull) continue;
    Findings findings;
    batch.columns[i] = decode(i, written[i], findings);
    for (const auto& [row, problem] : findings.invalid) {
      dropped.try_emplace(row, batch.Line(row), std::string(problem->reason),
                          std::string(problem->hint), RecordText(written, row), schema[i].name);
    }
  }
  if (!dropped.empty()) DropRows(dropped, batch);
}

}  // namespace wharf::csv
