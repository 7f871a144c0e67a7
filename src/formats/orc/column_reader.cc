#include "formats/orc/column_reader.h"

#include <algorithm>

#include "formats/damage.h"
#include "formats/orc/writer_clock.h"
#include "formats/varint.h"
#include "types/calendar.h"
#include "types/digits.h"

namespace wharf::orc {
namespace {

/// Gives each row a value of a fixed width.
class FixedWidthReader : public ColumnReader {
 public:
  using ColumnReader::ColumnReader;

 protected:
  /// Calls `value(index, row)` for each row that is not NULL, where `index` counts those.
  template <typename T, typename Value>
  size_t Spread(const Rows& rows, Value value) {
    T* to = reinterpret_cast<T*>(out_.values.Room(rows.nulls.size() * sizeof(T)));
    const size_t count = rows.nulls.size();
    if (rows.present == count) {
      for (size_t i = 0; i < count; ++i) to[i] = value(i, rows.first + i);
    } else {
      for (size_t i = 0, index = 0; i < count; ++i)
        to[i] = rows.nulls[i] != 0 ? T{} : value(index++, rows.first + i);
    }
    out_.values.EndAt(reinterpret_cast<char*>(to + count));
    return 0;
  }

  std::vector<int64_t> numbers_;
};

class ByteReader : public FixedWidthReader {
 public:
  ByteReader(const TypeNode& node, Stripe& stripe)
      : FixedWidthReader(node, stripe, node.type), data_(stripe.Stream(node, kData)) {}

 protected:
  size_t ReadValues(const Rows& rows) override {
    if (out_.type().kind != Kind::kBoolean)
      return Spread<int64_t>(rows, [&](size_t, size_t) { return SignedByte(data_.Next()); });
    auto* flags = reinterpret_cast<uint8_t*>(flags_.Room(rows.present));
    data_.ReadBits({flags, rows.present}, false);
    return Spread<uint8_t>(rows, [&](size_t index, size_t) { return flags[index]; });
  }

 private:
  ByteDecoder data_;
  Buffer flags_;
};

class IntegerReader : public FixedWidthReader {
 public:
  IntegerReader(const TypeNode& node, Stripe& stripe)
      : FixedWidthReader(node, stripe, node.type),
        data_(Integers(node, stripe, kData, true)),
        has_julian_dates_(stripe.tail().has_julian_dates) {}

 protected:
  size_t ReadValues(const Rows& rows) override {
    const auto values = ReadIntegers(data_, rows, numbers_);
    if (out_.type().kind == Kind::kDate) {
      return Spread<int32_t>(rows, [&](size_t index, size_t) {
        const int64_t day = std::clamp<int64_t>(values[index], INT32_MIN, INT32_MAX);
        return static_cast<int32_t>(has_julian_dates_ && day < 0 ? FromJulian(day) : day);
      });
    }
    if (const int bits = out_.type().bits; bits < 64) {
      uint64_t all_bits = 0;
      for (const int64_t value : values) all_bits |= Zigzag(value);
      if (all_bits >> bits != 0) throw Damage("an integer is wider than its column");
    }
    return Spread<int64_t>(rows, [&](size_t index, size_t) { return values[index]; });
  }

 private:
  IntegerDecoder data_;
  bool has_julian_dates_;
};

template <typename Float>
class FloatReader : public FixedWidthReader {
 public:
  FloatReader(const TypeNode& node, Stripe& stripe)
      : FixedWidthReader(node, stripe, node.type), data_(stripe.Stream(node, kData)) {}

 protected:
  size_t ReadValues(const Rows& rows) override {
    const char* bytes = data_.Take(rows.present * sizeof(Float)).data();
    return Spread<double>(
        rows, [&](size_t index, size_t) { return ReadRaw<Float>(bytes + index * sizeof(Float)); });
  }

 private:
  ByteStream& data_;
};

class TimestampReader : public FixedWidthReader {
 public:
  TimestampReader(const TypeNode& node, Stripe& stripe)
      : FixedWidthReader(node, stripe, FieldType::Clock(node.type.kind, 9)),
        seconds_(Integers(node, stripe, kData, true)),
        nanos_(Integers(node, stripe, kSecondary, false)),
        clock_(stripe, node.kind == TypeKind::kInstant) {}

 protected:
  size_t ReadValues(const Rows& rows) override {
    const auto seconds = ReadIntegers(seconds_, rows, numbers_);
    const auto nanos = ReadIntegers(nanos_, rows, fractions_);
    return Spread<Moment>(rows, [&](size_t index, size_t row) {
      Moment moment{};
      if (!clock_.Read(seconds[index], nanos[index], moment)) out_.Reject(row, kOutsideCalendar);
      return moment;
    });
  }

 private:
  IntegerDecoder seconds_;
  IntegerDecoder nanos_;
  WriterClock clock_;
  std::vector<int64_t> fractions_;
};

/// Each value has a scale of its own, which may differ from the column's.
class DecimalReader : public FixedWidthReader {
 public:
  DecimalReader(const TypeNode& node, Stripe& stripe)
      : FixedWidthReader(node, stripe, node.type),
        data_(stripe.Stream(node, kData)),
        scales_(Integers(node, stripe, kSecondary, true)) {}

 private:
  /// Nothing if it has more than 128 bits.
  std::optional<Int128> NextUnscaled() {
    if (const std::string_view bytes = data_.Peek(); bytes.size() >= kMaxVarintBytes) {
      uint64_t value = 0;
      if (const char* end = ReadVarint(bytes.data(), value)) [[likely]] {
        data_.Skip(end - bytes.data());
        return Unzigzag(value);
      }
    }
    UInt128 value = 0;
    bool fits = true;
    for (int shift = 0, byte = 0x80; byte >= 0x80; shift = std::min(shift + 7, 128)) {
      byte = data_.Byte();
      fits = fits && std::bit_width(byte & 0x7FU) <= 128 - shift;
      if (shift < 128) value |= static_cast<UInt128>(byte & 0x7F) << shift;
    }
    return fits ? std::optional(static_cast<Int128>(value >> 1 ^ -(value & 1))) : std::nullopt;
  }

  Int128 Next(int64_t scale, size_t row) {
    const std::optional<Int128> unscaled = NextUnscaled();
    if (unscaled && scale == out_.type().scale) [[likely]]
      return *unscaled;
    Int128 value = unscaled.value_or(0);
    const int64_t shift = out_.type().scale - std::clamp<int64_t>(scale, -100, 100);
    const Int128 factor = kPowersOfTen[std::min<int64_t>(std::abs(shift), kMaxDecimalDigits)];
    if (!unscaled || (value != 0 && std::abs(shift) > kMaxDecimalDigits) ||
        (shift > 0 && __builtin_mul_overflow(value, factor, &value))) {
      out_.Reject(row, kOutOfRange);
    } else if (shift < 0 && value % factor != 0) {
      out_.Reject(row, kNeedsRounding);
    }
    return shift < 0 ? value / factor : value;
  }

 protected:
  size_t ReadValues(const Rows& rows) override {
    const auto scales = ReadIntegers(scales_, rows, numbers_);
    if (!out_.type().free_scale)
      return Spread<Int128>(rows,
                            [&](size_t index, size_t row) { return Next(scales[index], row); });
    for (size_t i = 0, index = 0; i < rows.nulls.size(); ++i) {
      if (rows.nulls[i] == 0) {
        const std::optional<Int128> unscaled = NextUnscaled();
        const int64_t scale = scales[index++];
        if (!unscaled || scale < -1000 || scale > 1000) {
          out_.Reject(rows.first + i, kOutOfRange);
        } else {
          out_.values.Append(fmt::format("{}e{}", *unscaled, -scale));
        }
      }
      out_.EndRange(out_.values.size());
    }
    return 0;
  }

 private:
  ByteStream& data_;
  IntegerDecoder scales_;
};

uint64_t CheckedLength(int64_t length) {
  if (length < 0 || std::cmp_greater(length, kMaxFieldBytes)) ThrowFieldTooLong();
  return length;
}

class TextReader : public ColumnReader {
 public:
  TextReader(const TypeNode& node, Stripe& stripe)
      : ColumnReader(node, stripe, node.type),
        data_(stripe.Stream(node, kData)),
        lengths_(Integers(node, stripe, kLength, false)) {}

 protected:
  size_t ReadValues(const Rows& rows) override {
    const auto lengths = ReadIntegers(lengths_, rows, numbers_);
    uint64_t end = out_.values.size();
    for (size_t index = 0; const uint8_t is_null : rows.nulls) {
      if (is_null == 0) end += CheckedLength(lengths[index++]);
      out_.EndRange(end);
    }
    if (end > UINT32_MAX) throw Error(Code::kLimit, "one column of one batch grew past 4 GiB");
    data_.AppendTo(end - out_.values.size(), out_.values);
    return 0;
  }

 private:
  ByteStream& data_;
  IntegerDecoder lengths_;
  std::vector<int64_t> numbers_;
};

/// Its columns point into the dictionary.
class DictionaryReader : public ColumnReader {
 public:
  DictionaryReader(const TypeNode& node, Stripe& stripe)
      : ColumnReader(node, stripe, FieldType::Integer(32)),
        indexes_(Integers(node, stripe, kData, false)) {
    IntegerDecoder lengths = Integers(node, stripe, kLength, false);
    ColumnBuilder entries(node.type);
    // The first stands in for NULL.
    entries.nulls.Append('\1');
    entries.EndRange(0);
    for (uint64_t left = stripe.EncodingOf(node).dictionary_size; left > 0; --left) {
      int64_t length = 0;
      lengths.Read({&length, 1});
      entries.nulls.Append('\0');
      entries.EndRange(entries.last_end() + CheckedLength(length));
      // Entries differ, so only one is empty.
      if (entries.size() > entries.last_end() + 2) throw Damage("a dictionary repeats itself");
      if (entries.last_end() > 4 * kMaxFieldBytes)
        throw Error(Code::kLimit, "has a dictionary larger than the limit of 1 GiB");
      stripe.Stream(node, kDictionaryData).AppendTo(length, entries.values);
    }
    Findings none;
    dictionary_ = entries.Finish(none);
    dictionary_.nulls = nullptr;
    dictionary_.owned_bytes = 0;  // It is there however many batches wait.
  }

 protected:
  size_t ReadValues(const Rows& rows) override {
    const auto indexes = ReadIntegers(indexes_, rows, numbers_);
    size_t bytes = 0;
    for (size_t index = 0; const uint8_t is_null : rows.nulls) {
      uint32_t entry = 0;
      if (is_null == 0) {
        const auto stored = static_cast<uint64_t>(indexes[index++]);
        if (stored >= dictionary_.size - 1) throw Damage("an index lies outside its dictionary");
        entry = stored + 1;
      }
      AppendRaw(entry, out_.values);
      bytes += dictionary_.Length(entry);
    }
    return bytes;
  }

 public:
  Column Finish(Findings& findings) override {
    const Column entries = out_.Finish(findings);
    Column texts = dictionary_.Take({entries.Values<uint32_t>(), entries.size});
    texts.nulls = entries.nulls;
    texts.Share(entries);
    return texts;
  }

 private:
  IntegerDecoder indexes_;
  Column dictionary_;
  std::vector<int64_t> numbers_;
};

}  // namespace

std::unique_ptr<ColumnReader> ColumnReader::For(const TypeNode& node, Stripe& stripe) {
  if (node.type.IsNested() || node.kind == TypeKind::kUnion) return ForNested(node, stripe);
  if (node.type.IsClock()) return std::make_unique<TimestampReader>(node, stripe);
  switch (node.kind) {
    case TypeKind::kBoolean:
    case TypeKind::kByte:
      return std::make_unique<ByteReader>(node, stripe);
    case TypeKind::kShort:
    case TypeKind::kInt:
    case TypeKind::kLong:
    case TypeKind::kDate:
      return std::make_unique<IntegerReader>(node, stripe);
    case TypeKind::kFloat:
      return std::make_unique<FloatReader<float>>(node, stripe);
    case TypeKind::kDouble:
      return std::make_unique<FloatReader<double>>(node, stripe);
    case TypeKind::kDecimal:
      return std::make_unique<DecimalReader>(node, stripe);
    default:
      if (stripe.EncodingOf(node).has_dictionary)
        return std::make_unique<DictionaryReader>(node, stripe);
      return std::make_unique<TextReader>(node, stripe);
  }
}

ColumnReader::ColumnReader(const TypeNode& node, Stripe& stripe, const FieldType& type)
    : out_(type) {
  if (stripe.Has(node, kPresent)) present_.emplace(stripe.Stream(node, kPresent));
}

size_t ColumnReader::Read(size_t rows, const uint8_t* parent_nulls) {
  const size_t first = size();
  const std::span nulls(reinterpret_cast<uint8_t*>(out_.nulls.Room(rows)), rows);
  out_.nulls.Resize(first + rows);
  const auto count_present = [&] { return static_cast<size_t>(std::ranges::count(nulls, 0)); };
  if (parent_nulls != nullptr) {
    std::ranges::copy_n(parent_nulls, std::ssize(nulls), nulls.begin());
    if (present_) {
      auto* own = reinterpret_cast<uint8_t*>(own_nulls_.Room(rows));
      present_->ReadBits({own, count_present()}, true);
      for (uint8_t& is_null : nulls) is_null = is_null != 0 ? 1 : *own++;
    }
  } else if (present_) {
    present_->ReadBits(nulls, true);
  } else {
    std::ranges::fill(nulls, 0);
  }
  const size_t values_before = out_.values.size();
  const size_t others =
      ReadValues({first, nulls, parent_nulls != nullptr || present_ ? count_present() : rows});
  return others + 4 * rows + out_.values.size() - values_before;
}

std::span<const int64_t> ColumnReader::ReadIntegers(IntegerDecoder& from, const Rows& rows,
                                                    std::vector<int64_t>& storage) {
  storage.resize(rows.present);
  from.Read(storage);
  return storage;
}

IntegerDecoder ColumnReader::Integers(const TypeNode& node, Stripe& stripe, StreamKind kind,
                                      bool is_signed) {
  return {stripe.Stream(node, kind), is_signed, stripe.EncodingOf(node).is_version_2};
}

}  // namespace wharf::orc
