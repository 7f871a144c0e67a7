#include "connectors/postgres/copy_decoder.h"

#include <algorithm>
#include <bit>

#include "base/strings.h"
#include "connectors/postgres/big_endian.h"
#include "connectors/postgres/numeric.h"
#include "connectors/postgres/oids.h"
#include "types/calendar.h"
#include "types/kernel.h"
#include "types/render.h"

namespace wharf::postgres {
namespace {

constexpr int32_t kDaysTo2000 = 10'957;
constexpr int64_t kMicrosPerSecond = 1'000'000;

/// Fields of a block, as ranges of its bytes.
class Ranges {
 public:
  Ranges(const Column& block, size_t count) : column_(FieldType::Of(Kind::kBinary), count) {
    column_.values = block.values;
    column_.owners = block.owners;
    column_.begins = begins_ = column_.Allocate<uint32_t>(2 * count);
    column_.ends = ends_ = begins_ + count;
    column_.nulls = nulls_ = column_.Allocate<uint8_t>(count);
  }

  /// Takes the field whose length stands at `offset`, and returns where the next begins.
  uint32_t Take(size_t index, uint32_t offset) {
    const auto length = GetBigEndian<int32_t>(column_.Values<char>() + offset);
    nulls_[index] = static_cast<uint8_t>(length < 0);
    begins_[index] = offset + sizeof length;
    return ends_[index] = begins_[index] + std::max(length, 0);
  }

  Column Finish() {
    if (std::memchr(nulls_, 1, column_.size) == nullptr) column_.nulls = nullptr;
    return std::move(column_);
  }

 private:
  Column column_;
  uint32_t* begins_;
  uint32_t* ends_;
  uint8_t* nulls_;
};

template <typename Wire, typename Stored, typename Decode>
Column DecodeFixed(const Column& bytes, const FieldType& type, Decode decode) {
  Findings none;
  return MapValues<Stored>(bytes, type, none, [&](size_t row, Stored& out) {
    out = decode(GetBigEndian<Wire>(bytes.Values<char>() + bytes.begins[row]));
    return nullptr;
  });
}

Column DecodeTimes(const Column& bytes, const FieldType& type) {
  const int64_t epoch = type.kind == Kind::kTime ? 0 : kDaysTo2000 * kSecondsPerDay;
  return DecodeFixed<int64_t, Moment>(bytes, type, [epoch](int64_t micros) {
    const int64_t rest = (micros % kMicrosPerSecond + kMicrosPerSecond) % kMicrosPerSecond;
    return Moment{FloorDivide(micros, kMicrosPerSecond) + epoch, static_cast<int32_t>(rest * 1000)};
  });
}

/// Infinite dates come out beyond the calendar, where converting them finds them.
Column DecodeScalars(Column bytes, const FieldType& type, int64_t oid) {
  Findings none;
  switch (oid) {
    case kBool:
      return DecodeFixed<uint8_t, uint8_t>(bytes, type, std::identity());
    case kInt2:
      return DecodeFixed<int16_t, int64_t>(bytes, type, std::identity());
    case kInt4:
      return DecodeFixed<int32_t, int64_t>(bytes, type, std::identity());
    case kInt8:
      return DecodeFixed<int64_t, int64_t>(bytes, type, std::identity());
    case kFloat4:
      return DecodeFixed<int32_t, double>(bytes, type,
                                          [](int32_t bits) { return std::bit_cast<float>(bits); });
    case kFloat8:
      return DecodeFixed<int64_t, double>(bytes, type,
                                          [](int64_t bits) { return std::bit_cast<double>(bits); });
    case kNumeric:
      return DecodeNumerics(bytes, type);
    case kDate:
      return DecodeFixed<int32_t, int32_t>(bytes, type, [](int32_t days) {
        return std::min(days, INT32_MAX - kDaysTo2000) + kDaysTo2000;
      });
    case kTime:
    case kTimestamp:
    case kTimestampTz:
      return DecodeTimes(bytes, type);
    case kUuid:
      return MapText(bytes, type, none, [&](size_t row, Buffer& out) {
        out.EndAt(WriteUuid(out.Room(kUuidLength), bytes.Text(row).data()));
        return nullptr;
      });
    case kJsonb: {
      // A version byte comes first.
      auto* begins = bytes.Allocate<uint32_t>(bytes.size);
      for (size_t row = 0; row < bytes.size; ++row)
        begins[row] = std::min(bytes.begins[row] + 1, bytes.ends[row]);
      bytes.begins = begins;
      return bytes.As(type);
    }
    default:
      return bytes.As(type);
  }
}

/// The start of an array: its count of dimensions, two words, then each one's length and first
/// index.
struct ArrayHeader {
  const char* bytes;

  int dimensions() const { return GetBigEndian<int32_t>(bytes); }
  uint32_t Length(ptrdiff_t level) const { return GetBigEndian<uint32_t>(bytes + 12 + 8 * level); }
  int32_t FirstIndex(ptrdiff_t level) const {
    return GetBigEndian<int32_t>(bytes + 16 + 8 * level);
  }
  uint32_t size() const { return 12 + 8 * dimensions(); }

  /// The items at `level`, in the whole array.
  uint32_t Count(int level) const {
    if (dimensions() == 0) return 0;
    return Length(level) * (level == 0 ? 1 : Count(level - 1));
  }
};

void RequireShape(const Column& arrays, int depth, const std::string& name) {
  for (size_t row = 0; row < arrays.size; ++row) {
    if (arrays.IsNull(row)) continue;
    const ArrayHeader header = {arrays.Text(row).data()};
    for (int level = 0; level < header.dimensions(); ++level) {
      if (header.dimensions() == depth && header.FirstIndex(level) == 1) continue;
      throw Error(Code::kSchemaMismatch,
                  "holds an array that does not start at 1, or has other dimensions than declared")
          .At({.column = name})
          .Hint(fmt::format("read it as text, with --type {}=string", name));
    }
  }
}

/// The items at one `level` of all `arrays`: 0 for the arrays themselves.
Column DecodeArrays(const Column& arrays, const FieldType& type, int level, int64_t oid) {
  const auto each_array = [&](auto visit) {
    for (size_t row = 0; row < arrays.size; ++row) {
      if (!arrays.IsNull(row)) visit(row, ArrayHeader{arrays.Text(row).data()});
    }
  };
  size_t count = level == 0 ? arrays.size : 0;
  if (level > 0) each_array([&](size_t, ArrayHeader header) { count += header.Count(level - 1); });

  size_t item = 0;
  if (type.kind != Kind::kList) {
    Ranges elements(arrays, count);
    each_array([&](size_t row, ArrayHeader header) {
      for (uint32_t at = arrays.begins[row] + header.size(); at < arrays.ends[row];)
        at = elements.Take(item++, at);
    });
    return DecodeScalars(elements.Finish(), type, oid);
  }
  Column lists(type, count);
  auto* offsets = lists.Allocate<uint32_t>(count + 1);
  std::fill_n(offsets, count + 1, 0);
  each_array([&](size_t row, ArrayHeader header) {
    if (level == 0) {
      offsets[row + 1] = header.Count(0);
    } else {
      for (uint32_t left = header.Count(level - 1); left > 0; --left)
        offsets[++item] = header.Length(level);
    }
  });
  for (size_t i = 0; i < count; ++i) offsets[i + 1] += offsets[i];
  lists.begins = offsets;
  lists.ends = offsets + 1;
  if (level == 0 && arrays.nulls != nullptr) {
    lists.nulls = arrays.nulls;
    lists.CopyNulls();
  }
  lists.children = {DecodeArrays(arrays, type.children.front().type, level + 1, oid)};
  lists.type.children.front().type = lists.children.front().type;
  return lists;
}

int DepthOf(const FieldType& type) {
  return type.kind == Kind::kList ? 1 + DepthOf(type.children.front().type) : 0;
}

void RequireWithinLimit(const Column& bytes, const std::string& name) {
  for (size_t row = 0; row < bytes.size; ++row) {
    if (bytes.Length(row) > kMaxFieldBytes)
      throw Error(Code::kLimit, "holds a value that is larger than 256 MiB").At({.column = name});
  }
}

}  // namespace

std::vector<Column> DecodeRows(Buffer tuples, size_t rows, std::span<const SourceColumn> columns) {
  const size_t size = tuples.size();
  Column block;
  block.values = block.Own(std::move(tuples));
  std::vector<Ranges> fields;
  fields.reserve(columns.size());
  for (size_t i = 0; i < columns.size(); ++i) fields.emplace_back(block, rows);
  uint32_t offset = 0;
  for (size_t row = 0; row < rows; ++row) {
    offset += sizeof(int16_t);
    for (Ranges& field : fields) {
      if (offset + sizeof(int32_t) > size) [[unlikely]]
        throw Error(Code::kDatabase, "PostgreSQL sent a row that lacks fields");
      offset = field.Take(row, offset);
    }
  }

  std::vector<Column> decoded;
  for (size_t i = 0; i < columns.size(); ++i) {
    const Field& field = columns[i].field;
    Column bytes = fields[i].Finish();
    if (size > kMaxFieldBytes) RequireWithinLimit(bytes, field.name);
    const int depth = DepthOf(field.type);
    if (depth > 0) RequireShape(bytes, depth, field.name);
    decoded.push_back(depth > 0 ? DecodeArrays(bytes, field.type, 0, columns[i].wire)
                                : DecodeScalars(std::move(bytes), field.type, columns[i].wire));
  }
  decoded.front().owned_bytes += block.owned_bytes;
  return decoded;
}

}  // namespace wharf::postgres
