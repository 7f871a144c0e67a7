#include "formats/column_builder.h"

#include <simdutf.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "types/convert.h"
#include "types/json_text.h"

namespace wharf {
namespace {

/// The next batch is likely to be of about the same size.
Buffer Renew(Buffer& buffer) {
  return std::exchange(buffer, Buffer(buffer.size() + buffer.size() / 8));
}

/// JSON text has room for every digit, where a file does not say how many its times have.
FieldType WithAllDigits(FieldType type) {
  if (type.IsClock() && type.free_scale) return FieldType::Clock(type.kind, 9);
  for (Field& child : type.children) child.type = WithAllDigits(child.type);
  return type;
}

}  // namespace

ColumnBuilder::ColumnBuilder(FieldType type) : type_(std::move(type)) { EndRange(0); }

Column ColumnBuilder::Finish(Findings& findings) {
  if (last_end_ > UINT32_MAX) throw Error(Code::kLimit, "one column of one batch grew past 4 GiB");
  Column column(type_, size());
  if (nulls.view().contains('\1')) {
    column.nulls = reinterpret_cast<const uint8_t*>(column.Own(Renew(nulls)));
  }
  nulls.Resize(0);
  column.values = column.Own(Renew(values));
  if (type_.IsStoredAsText() || type_.kind == Kind::kList || type_.kind == Kind::kMap) {
    column.begins = reinterpret_cast<const uint32_t*>(column.Own(Renew(ends_)));
    column.ends = column.begins + 1;
    EndRange(0);
  }
  DoubtUtf8(column);
  findings.invalid.append_range(std::exchange(findings_.invalid, {}));
  return column;
}

void DoubtUtf8(Column& text) {
  if (text.type.kind != Kind::kString) return;
  const uint32_t begin = text.begins[0];
  const uint32_t end = text.begins[text.size];
  const char* bytes = text.Values<char>();
  if (simdutf::validate_ascii(bytes + begin, end - begin)) return;
  // Valid as a whole, the bytes could still be cut inside a character.
  if (!simdutf::validate_utf8(bytes + begin, end - begin) ||
      std::any_of(text.begins, text.begins + text.size,
                  [&](uint32_t at) { return at < end && (bytes[at] & 0xC0) == 0x80; })) {
    text.type.kind = Kind::kBinary;
  }
}

void Adopt(Column& parent, Column child, const Findings& of_child, Findings& findings) {
  parent.type.children[parent.children.size()].type = child.type;
  parent.children.push_back(std::move(child));
  BlameParents(parent, of_child, findings);
}

JsonValues::JsonValues(const Column& values, const FieldType& type, Findings findings)
    : text_(RenderJson(Convert(values, WithAllDigits(type), {}, findings))) {
  if (!findings.invalid.empty()) problems_.resize(values.size);
  for (const Finding& finding : findings.invalid) problems_[finding.row] = finding.problem;
}

const Problem* JsonValues::Append(size_t index, Buffer& out) const {
  if (!problems_.empty() && problems_[index] != nullptr) return problems_[index];
  out.Append(text_.IsNull(index) ? "null" : text_.Text(index));
  return nullptr;
}

void SetAsideRows(std::span<const Findings> findings, const Schema& schema, Batch& batch) {
  std::map<uint32_t, MalformedRecord> records;
  for (size_t i = 0; i < findings.size(); ++i) {
    for (const auto& [row, problem] : findings[i].invalid) {
      records.try_emplace(row, batch.Line(row),
                          fmt::format("holds a value that {}", problem->reason), "", "",
                          schema[i].name);
    }
  }
  if (records.empty()) return;
  std::vector<uint32_t> kept;
  for (uint32_t row = 0; row < batch.rows; ++row) {
    if (!records.contains(row)) kept.push_back(row);
  }
  batch.Keep(kept, std::ranges::to<std::vector>(std::views::values(records)));
}

}  // namespace wharf
