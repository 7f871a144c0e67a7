#include "formats/orc/run_encoder.h"

#include <algorithm>
#include <bit>

#include "formats/orc/layout.h"
#include "formats/varint.h"

namespace wharf::orc {
namespace {

/// A shorter series is not worth breaking a packed run for.
constexpr size_t kShortestSeries = 8;

int WidthCode(uint64_t all_bits) {
  return static_cast<int>(std::ranges::lower_bound(kWidths, std::bit_width(all_bits)) -
                          kWidths.begin());
}

void AppendHeader(RunKind kind, int width_code, size_t count, Buffer& out) {
  out.Append(static_cast<char>(kind << 6 | width_code << 1 | (count - 1) >> 8));
  out.Append(static_cast<char>(count - 1));
}

/// Appends values of `width` bits each, highest first.
void Pack(std::span<const uint64_t> values, size_t width, Buffer& out) {
  char* at = out.Room(values.size() * sizeof(uint64_t));
  uint64_t bits = 0;
  size_t held = 0;
  for (const uint64_t value : values) {
    // A width past 32 is whole bytes, so what is held never passes 64 bits.
    bits = bits << (width - 1) << 1 | value;
    held += width;
    const uint64_t bytes = std::byteswap(bits << (64 - held));
    std::memcpy(at, &bytes, sizeof bytes);
    at += held / 8;
    held %= 8;
  }
  out.EndAt(at + static_cast<size_t>(held > 0));
}

class IntegerEncoder {
 public:
  IntegerEncoder(bool is_signed, Buffer& out) : is_signed_(is_signed), out_(out) {}

  /// Writes the run that starts `values`, and returns its length.
  size_t AppendRun(std::span<const int64_t> values) {
    values = values.first(std::min(values.size(), kLongestRun));
    if (const size_t count = SeriesLength(values); count >= kShortestSeries) {
      AppendDeltaStart(values.first(count), 0);
      return count;
    }
    // Looking at every fourth value still finds each series that is a little longer.
    size_t count = std::min<size_t>(4, values.size());
    while (count < values.size() && !StartsSeries(values.subspan(count)))
      count = std::min(count + 4, values.size());
    if (!TryRising(values.first(count))) AppendDirect(values.first(count));
    return count;
  }

 private:
  static uint64_t Step(std::span<const int64_t> values, size_t to) {
    return static_cast<uint64_t>(values[to]) - static_cast<uint64_t>(values[to - 1]);
  }

  /// How many values have the same step between them, which must not overflow.
  static size_t SeriesLength(std::span<const int64_t> values) {
    size_t count = 1;
    for (int64_t step = 0; count < values.size(); ++count) {
      if (__builtin_sub_overflow(values[count], values[count - 1], &step) ||
          Step(values, count) != Step(values, 1)) {
        break;
      }
    }
    return count;
  }

  static bool StartsSeries(std::span<const int64_t> values) {
    if (values.size() < kShortestSeries) return false;
    const uint64_t step = Step(values, 1);
    if (((Step(values, 2) ^ step) | (Step(values, 4) ^ step) | (Step(values, 7) ^ step)) != 0)
      return false;
    return SeriesLength(values.first(kShortestSeries)) == kShortestSeries;
  }

  uint64_t Stored(int64_t value) const { return is_signed_ ? Zigzag(value) : value; }

  void AppendDeltaStart(std::span<const int64_t> values, int width_code) {
    AppendHeader(kDelta, width_code, values.size(), out_);
    AppendVarint(Stored(values[0]), out_);
    AppendVarint(Zigzag(static_cast<int64_t>(Step(values, 1))), out_);
  }

  bool TryRising(std::span<const int64_t> values) {
    if (values.size() < kShortestSeries || !std::ranges::is_sorted(values) || Step(values, 1) == 0)
      return false;
    uint64_t all_bits = 2;  // The code for one bit would mean a constant step.
    for (size_t i = 2; i < values.size(); ++i) all_bits |= stored_[i - 2] = Step(values, i);
    if ((all_bits | Step(values, 1)) >> 63 != 0) return false;
    AppendDeltaStart(values, WidthCode(all_bits));
    Pack(std::span(stored_).first(values.size() - 2), kWidths[WidthCode(all_bits)], out_);
    return true;
  }

  void AppendDirect(std::span<const int64_t> values) {
    uint64_t all_bits = 0;
    for (size_t i = 0; i < values.size(); ++i) all_bits |= stored_[i] = Stored(values[i]);
    AppendHeader(kDirect, WidthCode(all_bits), values.size(), out_);
    Pack(std::span(stored_).first(values.size()), kWidths[WidthCode(all_bits)], out_);
  }

  bool is_signed_;
  Buffer& out_;
  std::array<uint64_t, kLongestRun> stored_;
};

}  // namespace

void AppendByteRuns(std::string_view bytes, Buffer& out) {
  const auto repeats_at = [&](size_t at) {
    return at + 2 < bytes.size() && bytes[at] == bytes[at + 1] && bytes[at] == bytes[at + 2];
  };
  while (!bytes.empty()) {
    size_t count = 1;
    if (repeats_at(0)) {
      while (count < std::min<size_t>(bytes.size(), 130) && bytes[count] == bytes[0]) ++count;
      out.Append(static_cast<char>(count - 3));
      out.Append(bytes[0]);
    } else {
      while (count < std::min<size_t>(bytes.size(), 128) && !repeats_at(count)) ++count;
      out.Append(static_cast<char>(-count));
      out.Append(bytes.substr(0, count));
    }
    bytes.remove_prefix(count);
  }
}

void AppendBitRuns(std::string_view flags, Buffer& out) {
  Buffer bytes((flags.size() + 7) / 8);
  for (size_t at = 0; at < flags.size(); at += 8) {
    const size_t spare_bits = 64 - 8 * std::min<size_t>(flags.size() - at, 8);
    const uint64_t eight = ReadRaw<uint64_t>(&flags[at]) & 0x0101010101010101 >> spare_bits;
    bytes.Append(static_cast<char>(eight * 0x8040201008040201 >> 56));
  }
  AppendByteRuns(bytes.view(), out);
}

void AppendIntegerRuns(std::span<const int64_t> values, bool is_signed, Buffer& out) {
  IntegerEncoder encoder(is_signed, out);
  while (!values.empty()) values = values.subspan(encoder.AppendRun(values));
}

}  // namespace wharf::orc
