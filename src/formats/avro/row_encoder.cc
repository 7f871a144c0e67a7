#include "formats/avro/row_encoder.h"

#include <algorithm>

#include "formats/avro/decimals.h"
#include "formats/stored_values.h"
#include "formats/varint.h"

namespace wharf::avro {
namespace {

/// Writes the values of one column.
class ValueWriter {
 public:
  ValueWriter(const Column& column, bool nullable)
      : column_(Stored(column)),
        step_(StepFor(column_.type)),
        is_union_(nullable && step_ != Step::kNull) {
    for (const Column& child : column.children) {
      const bool is_key = column.type.kind == Kind::kMap && children_.empty();
      children_.emplace_back(child, !is_key);
    }
  }

  /// No fewer than the bytes of a row.
  size_t MostBytes(size_t row) const {
    size_t bytes = 2 + kMaxVarintBytes;
    if (step_ < Step::kText || column_.IsNull(row)) return bytes;
    if (step_ == Step::kText) return bytes + column_.Length(row);
    const auto [begin, end] = ChildRows(row);
    for (const ValueWriter& child : children_) {
      for (size_t i = begin; i < end; ++i) bytes += child.MostBytes(i);
    }
    return bytes;
  }

  size_t MostBytes() const {
    if (step_ < Step::kText) return column_.size * MostBytes(0);
    size_t bytes = 0;
    for (size_t row = 0; row < column_.size; ++row) bytes += MostBytes(row);
    return bytes;
  }

  [[gnu::always_inline]] char* Write(size_t row, char* out) const {
    if (is_union_) {
      const bool is_null = column_.IsNull(row);
      *out++ = is_null ? 0 : 2;
      if (is_null) return out;
    }
    switch (step_) {
      case Step::kNull:
        return out;
      case Step::kBoolean:
        return Put(column_.Values<uint8_t>()[row], out);
      case Step::kLong:
        return WriteVarint(out, Zigzag(column_.Values<int64_t>()[row]));
      case Step::kDate:
        return WriteVarint(out, Zigzag(column_.Values<int32_t>()[row]));
      case Step::kFloat:
        return Put(static_cast<float>(column_.Values<double>()[row]), out);
      case Step::kDouble:
        return Put(column_.Values<double>()[row], out);
      case Step::kText: {
        const std::string_view text = column_.Text(row);
        return CopyText(WriteVarint(out, 2 * text.size()), text.data(), text.size());
      }
      default:
        return WriteNested(row, out);
    }
  }

 private:
  enum class Step : uint8_t { kNull, kBoolean, kLong, kDate, kFloat, kDouble, kText, kNested };

  static Column Stored(const Column& column) {
    const FieldType& type = column.type;
    if (type.IsClock()) return ToTicks(column, type.scale);
    const bool is_decimal = type.kind == Kind::kDecimal || type.kind == Kind::kBigDecimal;
    return is_decimal ? UnscaledBytes(column) : column;
  }

  static Step StepFor(const FieldType& type) {
    switch (type.kind) {
      case Kind::kNull:
        return Step::kNull;
      case Kind::kBoolean:
        return Step::kBoolean;
      case Kind::kInteger:
        return Step::kLong;
      case Kind::kDate:
        return Step::kDate;
      case Kind::kFloat:
        return type.bits == 32 ? Step::kFloat : Step::kDouble;
      default:
        return type.IsNested() ? Step::kNested : Step::kText;
    }
  }

  template <typename T>
  static char* Put(T value, char* out) {
    std::memcpy(out, &value, sizeof value);
    return out + sizeof value;
  }

  std::pair<size_t, size_t> ChildRows(size_t row) const {
    if (column_.type.kind == Kind::kStruct) return {row, row + 1};
    return {column_.begins[row], column_.ends[row]};
  }

  [[gnu::noinline]] char* WriteNested(size_t row, char* out) const {
    const auto [begin, end] = ChildRows(row);
    const bool is_counted = column_.type.kind != Kind::kStruct;
    if (is_counted && begin < end) out = WriteVarint(out, 2 * (end - begin));
    for (size_t i = begin; i < end; ++i) {
      for (const ValueWriter& child : children_) out = child.Write(i, out);
    }
    if (is_counted) *out++ = 0;
    return out;
  }

  Column column_;
  Step step_;
  bool is_union_;
  std::vector<ValueWriter> children_;
};

}  // namespace

Buffer EncodeRows(std::span<const Column> columns, const std::vector<bool>& nullable) {
  std::vector<ValueWriter> fields;
  fields.reserve(columns.size());
  size_t most_bytes = 0;
  for (size_t i = 0; i < columns.size(); ++i)
    most_bytes += fields.emplace_back(columns[i], nullable[i]).MostBytes();
  Buffer bytes(most_bytes);
  char* out = bytes.data();
  for (size_t row = 0, rows = columns.front().size; row < rows; ++row) {
    for (const ValueWriter& field : fields) out = field.Write(row, out);
  }
  bytes.EndAt(out);
  return bytes;
}

}  // namespace wharf::avro
