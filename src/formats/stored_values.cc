#include "formats/stored_values.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.h"
#include "base/strings.h"
#include "types/calendar.h"
#include "types/convert.h"

namespace wharf {
namespace {

constexpr Problem kBeyondNanoseconds{
    "is outside the years 1678 to 2261, which are all that a nanosecond timestamp holds",
    "keep microseconds only, with --type COLUMN=timestamp"};
constexpr Problem kNullKey{"has a NULL key, which this format's maps cannot hold",
                           "export it as text, with --type COLUMN=json"};

/// Calls `action` with the units in a second as a constant, which makes dividing cheap.
template <typename Action>
void WithUnit(int scale, Action action) {
  if (scale == 0) return action(std::integral_constant<int32_t, 1>());
  if (scale == 3) return action(std::integral_constant<int32_t, 1'000>());
  if (scale == 6) return action(std::integral_constant<int32_t, 1'000'000>());
  action(std::integral_constant<int32_t, kNanosPerSecond>());
}

}  // namespace

FieldType TickType(const FieldType& clock) {
  return FieldType::Clock(clock.kind, std::max(3, (clock.scale + 2) / 3 * 3));
}

Column ToTicks(const Column& times, int scale) {
  Column ticks = times.As(FieldType::Integer());
  const auto* from = times.Values<Moment>();
  auto* to = ticks.AllocateValues<uint64_t>();
  WithUnit(scale, [&](auto per_second) {
    for (size_t row = 0, rows = times.size; row < rows; ++row) {
      to[row] = static_cast<uint64_t>(from[row].seconds) * per_second +
                static_cast<uint32_t>(from[row].nanos) / (kNanosPerSecond / per_second);
    }
  });
  return ticks;
}

Column FromTicks(Column ticks) {
  const auto* from = ticks.Values<int64_t>();
  auto* to = ticks.AllocateValues<Moment>();
  WithUnit(ticks.type.scale, [&](auto per_second) {
    for (size_t row = 0, rows = ticks.size; row < rows; ++row) {
      const auto rest = static_cast<int32_t>(from[row] % per_second);
      to[row] = {FloorDivide(from[row], per_second),
                 (rest < 0 ? rest + per_second : rest) * (kNanosPerSecond / per_second)};
    }
  });
  return ticks;
}

void CheckTicksAndKeys(const Column& column, Findings& findings) {
  for (const Column& child : column.children) {
    Findings of_child;
    CheckTicksAndKeys(child, of_child);
    if (column.type.kind == Kind::kMap && &child == column.children.data()) {
      for (size_t key = 0; key < child.size; ++key) {
        if (child.IsNull(key)) of_child.Add(key, kNullKey);
      }
    }
    BlameParents(column, of_child, findings);
  }
  if (!column.type.IsClock() || column.type.scale != 9) return;
  CheckEach(column, findings, [moments = column.Values<Moment>()](size_t row) {
    const Int128 nanos = Int128{moments[row].seconds} * kNanosPerSecond + moments[row].nanos;
    return nanos >= INT64_MIN && nanos <= INT64_MAX ? nullptr : &kBeyondNanoseconds;
  });
}

Column WithoutNulls(const Column& column) {
  if (column.nulls == nullptr) return column;
  std::vector<uint32_t> rows(column.size);
  size_t count = 0;
  for (uint32_t row = 0; row < column.size; ++row) {
    rows[count] = row;
    count += static_cast<size_t>(column.nulls[row] == 0);
  }
  Column marked = column;
  marked.nulls = nullptr;
  return count == column.size ? marked : marked.Take(std::span(rows).first(count));
}

void AppendPresence(const Column& column, Buffer& out) {
  char* flags = out.Room(column.size);
  out.EndAt(column.nulls == nullptr
                ? std::fill_n(flags, column.size, 1)
                : std::transform(column.nulls, column.nulls + column.size, flags,
                                 [](uint8_t is_null) { return static_cast<char>(is_null == 0); }));
}

void AppendAdjacent(const Column& texts, Buffer& out) {
  const Column present = WithoutNulls(texts);
  const char* bytes = present.Values<char>();
  const uint32_t* begins = present.begins;
  const uint32_t* ends = present.ends;
  size_t size = 0;
  for (size_t row = 0; row < present.size; ++row) size += ends[row] - begins[row];
  char* at = out.Room(size);
  for (size_t row = 0, rows = present.size; row < rows; ++row)
    at = CopyText(at, bytes + begins[row], ends[row] - begins[row]);
  out.EndAt(at);
}

size_t ChooseCompression(std::string_view format, std::span<const std::string_view> names,
                         const WriteOptions& options) {
  if (options.delimiter) throw Error(Code::kUsage, "--to-delimiter does not apply to {}", format);
  if (options.compression.empty()) return 0;
  const auto found = std::ranges::find(names, LowerAscii(options.compression));
  if (found != names.end()) return found - names.begin();
  throw Error(Code::kUsage, "{} is not a compression of {}", Quoted(options.compression), format)
      .Hint(fmt::format("use {} or {}", fmt::join(names.first(names.size() - 1), ", "),
                        names.back()));
}

}  // namespace wharf
