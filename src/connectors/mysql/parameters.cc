#include "connectors/mysql/parameters.h"

#include <mysql.h>

#include "types/calendar.h"
#include "types/kernel.h"
#include "types/render.h"

namespace wharf::mysql {
namespace {

/// Everything else goes as text, which the server parses for its column.
enum_field_types WireType(Kind kind) {
  switch (kind) {
    case Kind::kBoolean:
    case Kind::kInteger:
      return MYSQL_TYPE_LONGLONG;
    case Kind::kFloat:
      return MYSQL_TYPE_DOUBLE;
    case Kind::kDecimal:
    case Kind::kBigDecimal:
      return MYSQL_TYPE_NEWDECIMAL;
    case Kind::kDate:
      return MYSQL_TYPE_DATE;
    case Kind::kTimestamp:
    case Kind::kInstant:
      return MYSQL_TYPE_DATETIME;
    case Kind::kBinary:
      return MYSQL_TYPE_BLOB;
    default:
      return MYSQL_TYPE_STRING;
  }
}

template <typename T>
void AppendBytes(T value, Buffer& out) {
  static_assert(std::endian::native == std::endian::little);
  out.Append({reinterpret_cast<const char*>(&value), sizeof value});
}

void AppendDay(int64_t days, Buffer& out) {
  const auto date = CivilFromDays(static_cast<int32_t>(days));
  AppendBytes<uint16_t>(static_cast<int>(date.year()), out);
  AppendBytes<uint8_t>(static_cast<unsigned>(date.month()), out);
  AppendBytes<uint8_t>(static_cast<unsigned>(date.day()), out);
}

void AppendMoment(Moment moment, Buffer& out) {
  const int64_t days = FloorDivide(moment.seconds, kSecondsPerDay);
  const int64_t second = moment.seconds - days * kSecondsPerDay;
  out.Append('\x0B');
  AppendDay(days, out);
  for (const int64_t part : {second / 3600, second / 60 % 60, second % 60})
    AppendBytes<uint8_t>(part, out);
  AppendBytes<uint32_t>(moment.nanos / 1000, out);
}

void AppendText(std::string_view text, Buffer& out) {
  constexpr size_t kLongestInOneByte = 250;
  if (text.size() <= kLongestInOneByte) {
    AppendBytes<uint8_t>(text.size(), out);
  } else {
    out.Append('\xFE');
    AppendBytes<uint64_t>(text.size(), out);
  }
  out.Append(text);
}

template <typename Append>
Column EncodeEach(const Column& column, Append append) {
  Findings none;
  return MapText(column, FieldType::Of(Kind::kBinary), none, [&](size_t row, Buffer& out) {
    append(row, out);
    return nullptr;
  });
}

Column EncodeColumn(const Column& column) {
  switch (column.type.kind) {
    case Kind::kBoolean:
      return EncodeEach(column, [&](size_t row, Buffer& out) {
        AppendBytes<int64_t>(column.Values<uint8_t>()[row], out);
      });
    case Kind::kInteger:
      return EncodeEach(column, [&](size_t row, Buffer& out) {
        AppendBytes(column.Values<int64_t>()[row], out);
      });
    case Kind::kFloat:
      return EncodeEach(
          column, [&](size_t row, Buffer& out) { AppendBytes(column.Values<double>()[row], out); });
    case Kind::kDate:
      return EncodeEach(column, [&](size_t row, Buffer& out) {
        out.Append('\x04');
        AppendDay(column.Values<int32_t>()[row], out);
      });
    case Kind::kTimestamp:
    case Kind::kInstant:
      return EncodeEach(column, [&](size_t row, Buffer& out) {
        AppendMoment(column.Values<Moment>()[row], out);
      });
    default:
      const Column text = column.type.IsStoredAsText() ? column : Render(column);
      return EncodeEach(text, [&](size_t row, Buffer& out) { AppendText(text.Text(row), out); });
  }
}

size_t BytesForBits(size_t bits) { return (bits + 7) / 8; }

}  // namespace

std::unique_ptr<BytesPart> EncodeParameters(std::span<const Column> values) {
  const size_t rows = values.front().size;
  const size_t head = sizeof(uint32_t) + BytesForBits(values.size());
  std::vector<Column> cells;
  size_t size = rows * head;
  for (const Column& column : values)
    size += cells.emplace_back(EncodeColumn(column)).ends[rows - 1];
  if (size > UINT32_MAX) throw Error(Code::kLimit, "one batch of rows grew past 4 GiB");

  Buffer bytes(size);
  std::vector<uint32_t> row_ends(rows);
  char* out = bytes.data();
  for (size_t row = 0; row < rows; ++row) {
    char* const start = out;
    auto* const nulls = reinterpret_cast<uint8_t*>(start + sizeof(uint32_t));
    out = std::fill_n(out, head, 0);
    for (size_t i = 0; i < cells.size(); ++i) {
      nulls[i / 8] |= static_cast<int>(cells[i].IsNull(row)) << (i % 8);
      out = CopyPadded(out, cells[i].Text(row).data(), cells[i].Length(row));
    }
    const auto length = static_cast<uint32_t>(out - start);
    std::memcpy(start, &length, sizeof length);
    row_ends[row] = out - bytes.data();
  }
  bytes.EndAt(out);
  return std::make_unique<BytesPart>(rows, std::move(bytes), std::move(row_ends));
}

std::string_view TakeParameterRow(std::string_view& rows) {
  uint32_t length = 0;
  std::memcpy(&length, rows.data(), sizeof length);
  return std::exchange(rows, rows.substr(length)).substr(sizeof length, length - sizeof length);
}

std::string ParameterPacket(std::span<const std::string_view> rows,
                            std::span<const TargetColumn> columns) {
  const size_t null_bytes = BytesForBits(columns.size());
  std::string nulls(BytesForBits(rows.size() * columns.size()), 0);
  for (size_t row = 0; row < rows.size(); ++row) {
    for (size_t byte = 0; byte < null_bytes; ++byte) {
      for (unsigned bits = static_cast<uint8_t>(rows[row][byte]); bits != 0; bits &= bits - 1) {
        const size_t at = row * columns.size() + 8 * byte + std::countr_zero(bits);
        nulls[at / 8] = static_cast<char>(nulls[at / 8] | 1 << (at % 8));
      }
    }
  }
  std::string types;
  for (const TargetColumn& column : columns)
    types.append({static_cast<char>(WireType(column.type.kind)), '\0'});

  // No cursor, one iteration; after the NULLs, a mark that types follow.
  std::string packet = std::string("\0\1\0\0\0", 5) + nulls + '\1';
  for (size_t row = 0; row < rows.size(); ++row) packet += types;
  for (const std::string_view row : rows) packet += row.substr(null_bytes);
  return packet;
}

}  // namespace wharf::mysql
