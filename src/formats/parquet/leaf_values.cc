#include "formats/parquet/leaf_values.h"

#include <arrow/util/decimal.h>
#include <parquet/schema.h>

#include <algorithm>
#include <array>

#include "formats/arrow/arrow_status.h"
#include "formats/stored_values.h"
#include "formats/varint.h"
#include "types/render.h"

namespace wharf {
namespace {

using Take = std::function<void(LeafValues, const Column&)>;

/// One entry on its way down to a leaf.
struct Entry {
  static constexpr uint32_t kEnded = UINT32_MAX;

  uint32_t row;  ///< In the column that it has reached; `kEnded` after a NULL or an empty list.
  uint8_t repetition;
  uint8_t definition;
};

void TakeLeaf(const Column& column, std::span<const Entry> entries, int depth, const Take& take) {
  LeafValues levels;
  std::vector<uint32_t> rows;
  for (const Entry& entry : entries) {
    if (depth > 0) levels.repetitions.Append(static_cast<char>(entry.repetition));
    levels.definitions.Append(static_cast<char>(entry.definition));
    if (entry.row != Entry::kEnded) rows.push_back(entry.row);
  }
  take(std::move(levels), column.Take(rows));
}

/// `depth` counts the lists and maps around `column`.
void Descend(const Column& column, bool nullable, std::vector<Entry> entries, int depth,
             const Take& take) {
  for (Entry& entry : entries) {
    if (entry.row == Entry::kEnded || !nullable) continue;
    if (column.type.kind == Kind::kNull || column.IsNull(entry.row)) {
      entry.row = Entry::kEnded;
    } else {
      ++entry.definition;
    }
  }
  if (!column.type.IsNested()) return TakeLeaf(column, entries, depth, take);
  if (column.type.kind != Kind::kStruct) {
    ++depth;
    for (const Entry& entry : std::exchange(entries, {})) {
      if (entry.row == Entry::kEnded || column.Length(entry.row) == 0) {
        entries.push_back({Entry::kEnded, entry.repetition, entry.definition});
        continue;
      }
      const uint32_t first = column.begins[entry.row];
      for (uint32_t element = first; element < column.ends[entry.row]; ++element) {
        entries.emplace_back(element, element == first ? entry.repetition : depth,
                             entry.definition + 1);
      }
    }
  }
  for (size_t i = 0; i < column.children.size(); ++i)
    Descend(column.children[i], column.type.kind != Kind::kMap || i > 0, entries, depth, take);
}

template <typename From, typename To>
void AppendAs(const Column& values, Buffer& out) {
  const auto* from = values.Values<From>();
  char* at = out.Room(values.size * sizeof(To));
  for (size_t row = 0, rows = values.size; row < rows; ++row, at += sizeof(To)) {
    const auto value = static_cast<To>(from[row]);
    std::memcpy(at, &value, sizeof value);
  }
  out.EndAt(at);
}

/// Appends the low `width` bytes of an integer, highest first.
template <typename Wide>
void AppendBigEndian(const Wide& value, size_t width, Buffer& out) {
  const auto* bytes = reinterpret_cast<const char*>(&value);
  out.EndAt(std::reverse_copy(bytes, bytes + width, out.Room(width)));
}

void AppendTexts(const Column& values, Buffer& out) {
  size_t size = 0;
  for (size_t row = 0; row < values.size; ++row) size += sizeof(uint32_t) + values.Length(row);
  char* at = out.Room(size);
  const char* bytes = values.Values<char>();
  const uint32_t* begins = values.begins;
  const uint32_t* ends = values.ends;
  for (size_t row = 0, rows = values.size; row < rows; ++row) {
    const uint32_t length = ends[row] - begins[row];
    const char* text = bytes + begins[row];
    std::memcpy(at, &length, sizeof length);
    at = CopyText(at + sizeof length, text, length);
  }
  out.EndAt(at);
}

void AppendDecimals(const Column& values, const parquet::ColumnDescriptor& leaf, Buffer& out) {
  if (leaf.physical_type() == parquet::Type::INT64) return AppendAs<Int128, int64_t>(values, out);
  if (leaf.physical_type() == parquet::Type::INT32) return AppendAs<Int128, int32_t>(values, out);
  const size_t width = PlainWidth(leaf);
  for (size_t row = 0; row < values.size; ++row)
    AppendBigEndian(values.Values<Int128>()[row], width, out);
}

}  // namespace

void LeafValues::Append(const LeafValues& more) {
  repetitions.Append(more.repetitions.view());
  definitions.Append(more.definitions.view());
  plain.Append(more.plain.view());
  count += more.count;
}

void LeafValues::Clear() {
  for (Buffer* buffer : {&repetitions, &definitions, &plain}) buffer->Resize(0);
  count = 0;
}

void Shred(const Column& column, bool nullable, const Take& take) {
  if (column.type.IsNested() || column.type.kind == Kind::kNull) {
    std::vector<Entry> entries(column.size);
    for (uint32_t row = 0; row < column.size; ++row) entries[row].row = row;
    return Descend(column, nullable, std::move(entries), 0, take);
  }
  LeafValues levels;
  AppendPresence(column, levels.definitions);
  take(std::move(levels), WithoutNulls(column));
}

size_t PlainWidth(const parquet::ColumnDescriptor& leaf) {
  switch (leaf.physical_type()) {
    case parquet::Type::BYTE_ARRAY:
      return 0;
    case parquet::Type::FIXED_LEN_BYTE_ARRAY:
      return leaf.type_length();
    default:
      return parquet::GetTypeByteSize(leaf.physical_type());
  }
}

void AppendPlain(const Column& values, const parquet::ColumnDescriptor& leaf, Buffer& out) {
  const size_t width = PlainWidth(leaf);
  switch (values.type.kind) {
    case Kind::kNull:
      return;
    case Kind::kBoolean:
    case Kind::kDate:
      return out.Append({values.Values<char>(), values.size * width});
    case Kind::kInteger:
      if (width == 4) return AppendAs<int64_t, int32_t>(values, out);
      return out.Append({values.Values<char>(), values.size * width});
    case Kind::kFloat:
      if (width == 4) return AppendAs<double, float>(values, out);
      return out.Append({values.Values<char>(), values.size * width});
    case Kind::kDecimal:
      return AppendDecimals(values, leaf, out);
    case Kind::kBigDecimal:
      for (size_t row = 0; row < values.size; ++row)
        AppendBigEndian(Unwrap(arrow::Decimal256::FromString(values.Text(row))), width, out);
      return;
    case Kind::kUuid:
      for (size_t row = 0; row < values.size; ++row) {
        ReadUuid(values.Text(row), out.Room(width));
        out.Resize(out.size() + width);
      }
      return;
    default:
      AppendTexts(values, out);
  }
}

std::optional<std::pair<std::string, std::string>> PlainBounds(
    const Extremes& extremes, const parquet::ColumnDescriptor& leaf) {
  const size_t width = PlainWidth(leaf);
  const auto both = [&]<typename T>(const std::pair<T, T>& range, FieldType type) {
    const std::array bounds = {range.first, range.second};
    Column column(std::move(type), bounds.size());
    column.values = bounds.data();
    Buffer plain;
    AppendPlain(column, leaf, plain);
    return std::pair(std::string(plain.data(), width), std::string(plain.data() + width, width));
  };
  if (const auto* texts = extremes.Of<std::string>()) return *texts;
  if (const auto* floats = extremes.Of<double>()) return both(*floats, FieldType::Float());
  if (const auto* integers = extremes.Of<Int128>())
    return both(*integers, FieldType::Of(Kind::kDecimal));
  return std::nullopt;
}

}  // namespace wharf
