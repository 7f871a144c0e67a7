#include "connectors/maprdb/events.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/cancel.h"
#include "base/error.h"
#include "base/strings.h"
#include "types/kernel.h"
#include "types/mark.h"
#include "types/render.h"

namespace wharf::maprdb {
namespace {

// A text ends with two zeros, and a zero within it is followed by a one.
constexpr std::string_view kEnd("\0\0", 2);
constexpr std::string_view kZero = kEnd.substr(1);
constexpr std::string_view kEscapedZero("\0\1", 2);

void AppendEnded(std::string_view text, std::string& out) {
  text.contains('\0') ? out.append(ReplaceAll(text, kZero, kEscapedZero)) : out.append(text);
  out += kEnd;
}

template <typename Value>
std::string_view BytesOf(const Value& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

constexpr uint64_t kSign = uint64_t{1} << 63;

}  // namespace

Column SortableBytes(const Column& values) {
  Findings none;
  const auto map = [&](auto key_of) {
    return MapText(values, FieldType::Of(Kind::kBinary), none, [&](size_t row, Buffer& out) {
      for (const auto part : key_of(row)) out.Append(BytesOf(std::byteswap(part)));
      return nullptr;
    });
  };
  if (values.type.kind == Kind::kFloat) {
    return map([&](size_t row) {
      const auto bits = std::bit_cast<uint64_t>(values.Values<double>()[row] + 0.0);
      return std::array{(bits & kSign) != 0 ? ~bits : bits | kSign};
    });
  }
  if (!AxisOf(values.type)) return Render(values);
  const std::vector<Mark> marks = MarksOf(values, none);
  if (!none.invalid.empty())
    throw Error(Code::kRefused, "the numbers of --order-by are too long to compare");
  return map([&](size_t row) {
    return std::array{static_cast<UInt128>(marks[row].whole) ^ UInt128{kSign} << 64,
                      static_cast<UInt128>(marks[row].fraction)};
  });
}

void EventSorter::Add(std::string_view id, const Event& event, std::string_view order) {
  line_.clear();
  AppendEnded(id, line_);
  line_ += static_cast<char>(event.kind);
  AppendEnded(order, line_);
  line_.append(BytesOf(std::byteswap(event.row))).append(BytesOf(event));
  // Its first bytes spare most comparisons a look at the line.
  uint64_t start = 0;
  std::memcpy(&start, line_.data(), sizeof start);
  sorter_.Add(static_cast<int64_t>(std::byteswap(start) ^ kSign), line_);
}

void EventSorter::Drain(const std::function<void(std::string_view, const Event&, bool)>& take) {
  std::string held_id;
  std::optional<Event> held;
  const auto release = [&](bool is_last) {
    if (held)
      take(held_id.contains('\0') ? ReplaceAll(held_id, kEscapedZero, kZero) : held_id, *held,
           is_last);
  };
  size_t count = 0;
  sorter_.Drain([&](std::string_view line) {
    if (++count % 65536 == 0) ThrowIfStopRequested();
    const std::string_view id = line.substr(0, line.find(kEnd));
    release(id != held_id);
    held_id = id;
    std::memcpy(static_cast<void*>(&held.emplace()), line.data() + line.size() - sizeof(Event),
                sizeof(Event));
  });
  release(true);
}

}  // namespace wharf::maprdb
