#include "formats/arrow/from_arrow.h"

#include <arrow/array/array_nested.h>
#include <arrow/array/array_run_end.h>
#include <arrow/compute/api_vector.h>
#include <arrow/compute/cast.h>
#include <arrow/extension_type.h>
#include <arrow/util/bit_util.h>
#include <arrow/util/decimal.h>
#include <arrow/util/float16.h>

#include <algorithm>

#include "formats/arrow/arrow_status.h"
#include "formats/arrow/arrow_texts.h"
#include "formats/column_builder.h"
#include "formats/stored_values.h"
#include "formats/varint.h"
#include "types/calendar.h"
#include "types/kernel.h"
#include "types/render.h"

namespace wharf {
namespace {

using arrow::ArrayData;
using arrow::Type;
using SharedArray = std::shared_ptr<ArrayData>;

/// Writes a byte of 0 or 1 for each bit, flipped if `invert`. May write 7 bytes past them.
void ExpandBits(const uint8_t* bits, int64_t offset, size_t count, bool invert, uint8_t* out) {
  if (offset % 8 != 0) {
    for (size_t i = 0; i < count; ++i)
      out[i] = static_cast<uint8_t>(arrow::bit_util::GetBit(bits, offset + i) != invert);
    return;
  }
  for (size_t i = 0; i < count; i += 8) {
    const uint64_t byte = bits[(offset + i) / 8] ^ (invert ? 0xFF : 0);
    const uint64_t isolated = byte * 0x0101010101010101 & 0x8040201008040201;
    const uint64_t flags = (isolated + 0x7F7F7F7F7F7F7F7F) >> 7 & 0x0101010101010101;
    std::memcpy(out + i, &flags, sizeof flags);
  }
}

template <typename From, typename To, typename Change>
void CopyValues(const ArrayData& array, Column& column, Change change) {
  const auto* from = array.GetValues<From>(1);
  auto* to = column.AllocateValues<To>();
  for (size_t row = 0, rows = column.size; row < rows; ++row) to[row] = change(from[row]);
}

template <typename From, typename To>
void TakeValues(const ArrayData& array, Column& column) {
  if constexpr (std::is_same_v<From, To>) {
    column.values = array.GetValues<From>(1);
  } else {
    CopyValues<From, To>(array, column, [](From value) { return static_cast<To>(value); });
  }
}

template <typename Offset>
void TakeText(const ArrayData& array, Column& column) {
  const auto* offsets = array.GetValues<Offset>(1);
  const size_t first = offsets[0];
  const size_t size = offsets[column.size] - first;
  if (size > UINT32_MAX) throw Error(Code::kLimit, "one column of one batch grew past 4 GiB");
  auto* begins = column.Allocate<uint32_t>(column.size + 1);
  for (size_t row = 0, rows = column.size; row <= rows; ++row) begins[row] = offsets[row] - first;
  column.begins = begins;
  column.ends = begins + 1;
  for (size_t row = 0; size > kMaxFieldBytes && row < column.size; ++row) {
    if (column.Length(row) > kMaxFieldBytes) ThrowFieldTooLong();
  }
  const auto& bytes = array.buffers[2];
  if (bytes != nullptr &&
      std::cmp_greater_equal(bytes->capacity(), first + size + Buffer::kPadding)) {
    column.values = bytes->data() + first;
    column.owned_bytes += size;
  } else {
    Buffer padded(size);
    if (size > 0) padded.Append({bytes->data_as<char>() + first, size});
    column.values = column.Own(std::move(padded));
  }
  DoubtUtf8(column);
}

/// For the layouts whose texts do not lie one after another. Nothing if `array` is not of texts.
std::optional<Column> GatherTexts(const SharedArray& array, const FieldType& type) {
  ColumnBuilder texts(type);
  const bool is_text = ForEachText(array, [&](std::optional<std::string_view> text) {
    if (text && text->size() > kMaxFieldBytes) ThrowFieldTooLong();
    texts.nulls.Append(static_cast<char>(!text));
    if (text) texts.values.Append(*text);
    texts.EndRange(texts.values.size());
  });
  Findings none;
  return is_text ? std::optional(texts.Finish(none)) : std::nullopt;
}

Column FromDecimals(const SharedArray& array, Column marks) {
  const FieldType& type = marks.type;
  const bool is_big = type.kind == Kind::kBigDecimal;
  const auto layout = (is_big ? arrow::decimal256 : arrow::decimal128)(type.precision, type.scale);
  const SharedArray usual = layout->id() == array->type->id()
                                ? array
                                : Unwrap(arrow::compute::Cast(array, layout)).array();
  const auto* values = usual->GetValues<uint8_t>(1, usual->offset * layout->byte_width());
  if (!is_big) {
    // Arrow does not align them as the compiler may assume.
    std::memcpy(marks.AllocateValues<Int128>(), values, marks.size * sizeof(Int128));
    return marks;
  }
  Findings none;
  // Arrow may print an exponent; converting the column settles the spelling.
  return MapText(marks, type, none, [&](size_t row, Buffer& out) {
    out.Append(arrow::Decimal256(values + 32 * row).ToString(type.scale));
    return nullptr;
  });
}

/// As ISO 8601 has them: P1M2DT3.500000000S.
Column FromIntervals(const ArrayData& array, const Column& marks) {
  const int width = array.type->byte_width();
  Findings none;
  return MapText(marks, marks.type, none, [&](size_t row, Buffer& out) {
    const char* value = array.GetValues<char>(1, (array.offset + row) * width);
    const bool has_months = array.type->id() != Type::INTERVAL_DAY_TIME;
    if (has_months) out.Append(fmt::format("P{}M", ReadRaw<int32_t>(value)));
    if (array.type->id() == Type::INTERVAL_MONTHS) return nullptr;
    const int64_t nanos =
        has_months ? ReadRaw<int64_t>(value + 8) : ReadRaw<int32_t>(value + 4) * int64_t{1'000'000};
    out.Append(fmt::format("{}{}DT{}{}.{:09}S", has_months ? "" : "P",
                           ReadRaw<int32_t>(value + (has_months ? 4 : 0)), nanos < 0 ? "-" : "",
                           std::abs(nanos / kNanosPerSecond), std::abs(nanos % kNanosPerSecond)));
    return nullptr;
  });
}

/// Converts one array. Only what its rows refer to is looked at, so a slice costs what it holds.
class Importer {
 public:
  Importer(const SharedArray& array, bool binary_as_string, Findings& findings)
      : array_(array),
        binary_as_string_(binary_as_string),
        findings_(findings),
        column_(FromArrowType(*array->type, binary_as_string), array->length) {}

  Column Import() && {
    if (column_.type.kind == Kind::kNull || column_.size == 0)
      return Column::AllNull(column_.type, column_.size);
    switch (array_->type->id()) {
      case Type::EXTENSION:
        return FromExtension();
      case Type::RUN_END_ENCODED:
        return FromRuns();
      case Type::SPARSE_UNION:
        return FromUnion(arrow::SparseUnionArray(array_));
      case Type::DENSE_UNION:
        return FromUnion(arrow::DenseUnionArray(array_));
      case Type::DICTIONARY:
      case Type::STRING_VIEW:
      case Type::BINARY_VIEW:
      case Type::FIXED_SIZE_BINARY:
        if (auto texts = GatherTexts(array_, column_.type)) return *std::move(texts);
        return FromDictionary();
      default:
        break;
    }
    column_.owners.push_back(array_);
    column_.owned_bytes = column_.size * std::max(array_->type->byte_width(), 0);
    if (array_->GetNullCount() > 0) {
      auto* nulls = column_.Allocate<uint8_t>(column_.size);
      ExpandBits(array_->buffers[0]->data(), array_->offset, column_.size, true, nulls);
      column_.nulls = nulls;
    }
    if (arrow::is_decimal(array_->type->id())) return FromDecimals(array_, std::move(column_));
    if (arrow::is_interval(array_->type->id())) return FromIntervals(*array_, column_);
    column_.type.IsNested() ? TakeNested() : TakeScalars(*array_, column_);
    return std::move(column_);
  }

 private:
  Column Other(const SharedArray& array, Findings& findings) const {
    return FromArrow(array, binary_as_string_, findings);
  }

  Column FromExtension() const {
    const auto storage = array_->Copy();
    storage->type = static_cast<const arrow::ExtensionType&>(*array_->type).storage_type();
    const FieldType& type = column_.type;
    if (type.kind != Kind::kUuid) return Other(storage, findings_);
    const Column bytes = Other(storage, findings_);
    return MapText(bytes, type, findings_, [&](size_t row, Buffer& out) {
      out.EndAt(WriteUuid(out.Room(kUuidLength), bytes.Text(row).data()));
      return nullptr;
    });
  }

  Column FromDictionary() const {
    const arrow::DictionaryArray encoded(array_);
    return Other(Unwrap(arrow::compute::Take(*encoded.dictionary(), *encoded.indices()))->data(),
                 findings_);
  }

  Column FromRuns() const {
    const arrow::RunEndEncodedArray runs(array_);
    Findings of_runs;
    const Column ends =
        Other(Unwrap(runs.LogicalRunEnds(arrow::system_memory_pool()))->data(), of_runs);
    const Column values = Other(runs.LogicalValues()->data(), of_runs);
    std::vector<uint32_t> rows;
    for (uint32_t run = 0; run < ends.size; ++run) rows.resize(ends.Values<int64_t>()[run], run);
    for (const auto& [run, problem] : of_runs.invalid) {
      for (const uint32_t& row : std::ranges::equal_range(rows, run))
        findings_.Add(&row - rows.data(), *problem);
    }
    return values.Take(rows);
  }

  template <typename Union>
  Column FromUnion(const Union& array) {
    const auto position = [&](int64_t row) -> int64_t {
      if constexpr (std::is_same_v<Union, arrow::DenseUnionArray>) return array.value_offset(row);
      return array.offset() + row;
    };
    // The positions of one branch never go down.
    std::vector<std::pair<int64_t, int64_t>> ranges(array.num_fields());
    for (int64_t row = 0; row < array.length(); ++row) {
      auto& [begin, end] = ranges[array.child_id(row)];
      if (end == 0) begin = position(row);
      end = position(row) + 1;
    }
    std::vector<Column> branches;
    std::vector<JsonValues> texts;
    for (size_t i = 0; i < ranges.size(); ++i) {
      const SharedArray& child = array_->child_data[i];
      Findings found;
      branches.push_back(
          Other(child->Slice(ranges[i].first, ranges[i].second - ranges[i].first), found));
      texts.emplace_back(branches[i], FromArrowType(*child->type, binary_as_string_), found);
    }
    return MapText(column_, column_.type, findings_, [&](int64_t row, Buffer& out) {
      const int branch = array.child_id(row);
      const size_t index = position(row) - ranges[branch].first;
      const Problem* problem = texts[branch].Append(index, out);
      return problem == nullptr && branches[branch].IsNull(index) ? &kMissing : problem;
    });
  }

  void TakeMembers(const ArrayData& parent, int64_t first, int64_t count) {
    for (const SharedArray& member : parent.child_data) {
      Findings found;
      Column child = Other(member->Slice(first, count), found);
      Adopt(column_, std::move(child), found, findings_);
    }
  }

  template <typename Lists>
  void TakeLists() {
    const Lists lists(array_);
    int64_t first = INT64_MAX;
    int64_t last = 0;
    const auto length = [&](size_t row) -> int64_t {
      return column_.IsNull(row) ? 0 : lists.value_length(row);
    };
    for (size_t row = 0; row < column_.size; ++row) {
      if (length(row) == 0) continue;
      if (std::cmp_greater(length(row), kMaxElements)) ThrowFieldTooLong();
      first = std::min<int64_t>(first, lists.value_offset(row));
      last = std::max<int64_t>(last, lists.value_offset(row) + length(row));
    }
    first = std::min(first, last);
    if (std::cmp_greater(last - first, 4 * kMaxElements))
      throw Error(Code::kLimit, "the lists of one batch have too many elements");
    auto* begins = column_.Allocate<uint32_t>(column_.size);
    auto* ends = column_.Allocate<uint32_t>(column_.size);
    for (size_t row = 0; row < column_.size; ++row) {
      begins[row] = length(row) == 0 ? 0 : lists.value_offset(row) - first;
      ends[row] = begins[row] + length(row);
    }
    column_.begins = begins;
    column_.ends = ends;
    if (column_.type.kind == Kind::kList) return TakeMembers(*array_, first, last - first);
    const ArrayData& entries = *array_->child_data[0];
    TakeMembers(entries, entries.offset + first, last - first);
  }

  void TakeNested() {
    switch (array_->type->id()) {
      case Type::STRUCT:
        return TakeMembers(*array_, array_->offset, array_->length);
      case Type::LIST:
        return TakeLists<arrow::ListArray>();
      case Type::LARGE_LIST:
        return TakeLists<arrow::LargeListArray>();
      case Type::LIST_VIEW:
        return TakeLists<arrow::ListViewArray>();
      case Type::LARGE_LIST_VIEW:
        return TakeLists<arrow::LargeListViewArray>();
      case Type::FIXED_SIZE_LIST:
        return TakeLists<arrow::FixedSizeListArray>();
      default:
        return TakeLists<arrow::MapArray>();
    }
  }

  void TakeScalars(const ArrayData& data, Column& column) const {
    switch (data.type->id()) {
      case Type::BOOL:
        return ExpandBits(data.GetValues<uint8_t>(1, 0), data.offset, column.size, false,
                          column.AllocateValues<uint8_t>());
      case Type::INT8:
        return TakeValues<int8_t, int64_t>(data, column);
      case Type::INT16:
        return TakeValues<int16_t, int64_t>(data, column);
      case Type::INT32:
      case Type::TIME32:
        TakeValues<int32_t, int64_t>(data, column);
        break;
      case Type::INT64:
      case Type::TIME64:
      case Type::TIMESTAMP:
        TakeValues<int64_t, int64_t>(data, column);
        break;
      case Type::DURATION:
        return TakeValues<int64_t, Int128>(data, column);
      case Type::UINT8:
        return TakeValues<uint8_t, int64_t>(data, column);
      case Type::UINT16:
        return TakeValues<uint16_t, int64_t>(data, column);
      case Type::UINT32:
        return TakeValues<uint32_t, int64_t>(data, column);
      case Type::UINT64:
        return TakeValues<uint64_t, Int128>(data, column);
      case Type::HALF_FLOAT:
        return CopyValues<uint16_t, double>(data, column, [](uint16_t bits) {
          return arrow::util::Float16::FromBits(bits).ToDouble();
        });
      case Type::FLOAT:
        return TakeValues<float, double>(data, column);
      case Type::DOUBLE:
        return TakeValues<double, double>(data, column);
      case Type::DATE32:
        return TakeValues<int32_t, int32_t>(data, column);
      case Type::DATE64:
        column = MapValues<int32_t>(column, column.type, findings_, [&](size_t row, int32_t& day) {
          constexpr int64_t kMillisPerDay = 1000 * kSecondsPerDay;
          const int64_t millis = data.GetValues<int64_t>(1)[row];
          day = std::clamp<int64_t>(millis / kMillisPerDay, INT32_MIN, INT32_MAX);
          return millis % kMillisPerDay == 0 ? nullptr : &kHasTimeOfDay;
        });
        return;
      case Type::LARGE_STRING:
      case Type::LARGE_BINARY:
        return TakeText<int64_t>(data, column);
      default:
        return TakeText<int32_t>(data, column);
    }
    if (column.type.IsClock()) column = FromTicks(std::move(column));
  }

  const SharedArray& array_;
  bool binary_as_string_;
  Findings& findings_;
  Column column_;
};

}  // namespace

Column FromArrow(const SharedArray& array, bool binary_as_string, Findings& findings) {
  return Importer(array, binary_as_string, findings).Import();
}

}  // namespace wharf
