#include "formats/orc/column_encoder.h"

#include <algorithm>

#include "base/units.h"
#include "formats/orc/run_encoder.h"
#include "formats/stored_values.h"
#include "formats/varint.h"

namespace wharf::orc {
namespace {

constexpr size_t kSmallestBlock = 16 * kKiB;

template <typename ValueAt>
void AppendIntegers(size_t count, bool is_signed, Buffer& out, ValueAt value_at) {
  Buffer room(count * sizeof(int64_t));
  auto* values = reinterpret_cast<int64_t*>(room.data());
  for (size_t i = 0; i < count; ++i) values[i] = static_cast<int64_t>(value_at(i));
  AppendIntegerRuns({values, count}, is_signed, out);
}

void AppendLengths(const Column& values, Buffer& out) {
  AppendIntegers(values.size, false, out, [&](size_t row) { return values.Length(row); });
}

void AppendUnscaled(Int128 value, Buffer& out) {
  UInt128 bits = static_cast<UInt128>(value) << 1 ^ static_cast<UInt128>(value >> 127);
  for (; bits >> 64 != 0; bits >>= 7) out.Append(static_cast<char>(bits | 0x80));
  AppendVarint(static_cast<uint64_t>(bits), out);
}

/// Readers take a second off a time before 1970 that has milliseconds. The last second of 1969
/// would then be stored as the first of 1970, so it counts back from there, as in Arrow's files.
Moment AsStored(Moment moment) {
  if (moment.seconds >= 0 || moment.nanos <= 999'999) return moment;
  return {moment.seconds + 1, moment.seconds == -1 ? moment.nanos - 1'000'000'000 : moment.nanos};
}

/// The low three bits say how many zeros are left out, less one.
int64_t PackNanos(int32_t nanos) {
  if (nanos == 0 || nanos % 100 != 0) return int64_t{nanos} * 8;
  int zeros = 1;
  for (nanos /= 100; nanos % 10 == 0 && zeros < 7; nanos /= 10) ++zeros;
  return int64_t{nanos} * 8 + zeros;
}

/// `values` has no NULLs.
void EncodeValues(const Column& values, ColumnRun& run) {
  Buffer& data = run.streams[kData].bytes;
  Buffer& secondary = run.streams[kSecondary].bytes;
  const size_t count = values.size;
  switch (KindOf(values.type)) {
    case TypeKind::kBoolean:
      return data.Append({values.Values<char>(), count});
    case TypeKind::kByte:
      return AppendByteRuns(std::string(values.Values<int64_t>(), values.Values<int64_t>() + count),
                            data);
    case TypeKind::kShort:
    case TypeKind::kInt:
    case TypeKind::kLong:
      return AppendIntegerRuns({values.Values<int64_t>(), count}, true, data);
    case TypeKind::kDate:
      return AppendIntegers(count, true, data,
                            [&](size_t row) { return values.Values<int32_t>()[row]; });
    case TypeKind::kFloat:
      for (const double value : std::span(values.Values<double>(), count))
        AppendRaw(static_cast<float>(value), data);
      return;
    case TypeKind::kDouble:
      return data.Append({values.Values<char>(), count * sizeof(double)});
    case TypeKind::kDecimal:
      for (const Int128 value : std::span(values.Values<Int128>(), count))
        AppendUnscaled(value, data);
      return AppendIntegers(count, true, secondary, [&](size_t) { return values.type.scale; });
    case TypeKind::kTimestamp:
    case TypeKind::kInstant: {
      const auto* moments = values.Values<Moment>();
      AppendIntegers(count, true, data,
                     [&](size_t row) { return AsStored(moments[row]).seconds - kEpoch; });
      return AppendIntegers(count, false, secondary,
                            [&](size_t row) { return PackNanos(AsStored(moments[row]).nanos); });
    }
    case TypeKind::kStruct:
      return;
    case TypeKind::kList:
    case TypeKind::kMap:
      return AppendLengths(values, run.streams[kLength].bytes);
    default:
      AppendAdjacent(values, data);
      AppendLengths(values, run.streams[kLength].bytes);
  }
}

}  // namespace

FieldType StorableType(const FieldType& type) {
  FieldType text = FieldType::Of(Kind::kString);
  switch (type.kind) {
    case Kind::kInteger:
      return type.is_unsigned ? FieldType::Integer(2 * type.bits) : type;
    case Kind::kDecimal:
    case Kind::kBigDecimal: {
      const FieldType decimal = FieldType::Decimal(type.precision, type.scale);
      return decimal.kind == Kind::kDecimal && !type.holds_nan ? decimal : text;
    }
    case Kind::kTimestamp:
    case Kind::kInstant:
      return type.free_scale ? FieldType::Clock(type.kind, 9) : type;
    case Kind::kNull:
    case Kind::kTime:
    case Kind::kUntyped:
      return text;
    default:
      break;
  }
  FieldType storable = type;
  for (Field& child : storable.children) child.type = StorableType(child.type);
  return storable;
}

TypeKind KindOf(const FieldType& storable) {
  switch (storable.kind) {
    case Kind::kBoolean:
      return TypeKind::kBoolean;
    case Kind::kInteger:
      return static_cast<TypeKind>(std::countr_zero(static_cast<unsigned>(storable.bits / 4)));
    case Kind::kFloat:
      return storable.bits == 32 ? TypeKind::kFloat : TypeKind::kDouble;
    case Kind::kDecimal:
      return TypeKind::kDecimal;
    case Kind::kDate:
      return TypeKind::kDate;
    case Kind::kTimestamp:
      return TypeKind::kTimestamp;
    case Kind::kInstant:
      return TypeKind::kInstant;
    case Kind::kBinary:
      return TypeKind::kBinary;
    case Kind::kList:
      return TypeKind::kList;
    case Kind::kMap:
      return TypeKind::kMap;
    case Kind::kStruct:
      return TypeKind::kStruct;
    default:
      return TypeKind::kString;
  }
}

void Statistics::Add(const Statistics& other) {
  values += other.values;
  has_null |= other.has_null;
  extremes.Add(other.extremes);
}

MessageBuilder Statistics::Describe(TypeKind kind) const {
  MessageBuilder message;
  message.Number(StatisticsField::kValues, values);
  const auto add_integers = [&](int field, int first) {
    const auto* range = extremes.Of<Int128>();
    if (range == nullptr) return;
    message.Child(field, MessageBuilder()
                             .Number(first, Zigzag(static_cast<int64_t>(range->first)))
                             .Number(first + 1, Zigzag(static_cast<int64_t>(range->second))));
  };
  if (kind >= TypeKind::kByte && kind <= TypeKind::kLong)
    add_integers(StatisticsField::kIntegers, 1);
  if (kind == TypeKind::kDate) add_integers(StatisticsField::kDates, 1);
  if (kind == TypeKind::kTimestamp || kind == TypeKind::kInstant)
    add_integers(StatisticsField::kTimestamps, 3);
  if (const auto* range = extremes.Of<double>()) {
    message.Child(StatisticsField::kFloats,
                  MessageBuilder().Double(1, range->first).Double(2, range->second));
  }
  if (const auto* range = extremes.Of<std::string>();
      range != nullptr && kind == TypeKind::kString) {
    message.Child(StatisticsField::kStrings,
                  MessageBuilder().Bytes(1, range->first).Bytes(2, range->second));
  }
  message.Number(StatisticsField::kHasNull, static_cast<uint64_t>(has_null));
  return message;
}

void EncodeColumn(const Column& column, BlockCodec& codec, std::vector<ColumnRun>& runs) {
  const Column values = WithoutNulls(column);
  ColumnRun& run = runs.emplace_back(column.size);
  run.statistics = {values.size, values.size < column.size,
                    Extremes(values.type.IsClock() ? ToTicks(values, 3) : values)};
  if (run.statistics.has_null) AppendPresence(column, run.streams[kPresent].bytes);
  EncodeValues(values, run);
  for (const StreamKind kind : {kData, kLength, kSecondary}) {
    ColumnRun::Piece& piece = run.streams[kind];
    if (piece.bytes.size() < kSmallestBlock || values.type.kind == Kind::kBoolean) continue;
    piece.is_compressed = true;
    if (!codec.IsNone()) codec.AppendBlocks(std::exchange(piece.bytes, {}).view(), piece.bytes);
  }
  if (values.type.kind == Kind::kStruct) {
    for (const Column& member : values.children) EncodeColumn(member, codec, runs);
  } else if (values.type.IsNested()) {
    const std::vector<uint32_t> used = values.ElementsInUse();
    for (const Column& child : values.children) EncodeColumn(child.Take(used), codec, runs);
  }
}

}  // namespace wharf::orc
