#include "formats/avro/decimals.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <ranges>

#include "base/cancel.h"
#include "base/strings.h"
#include "types/kernel.h"

namespace wharf::avro {
namespace {

/// Drops the leading bytes that only repeat the sign.
std::string_view Shortest(std::string_view bytes) {
  while (bytes.size() > 1 && static_cast<int8_t>(bytes[0]) == static_cast<int8_t>(bytes[1]) >> 7)
    bytes.remove_prefix(1);
  return bytes;
}

void Negate(std::string& bytes) {
  bool carry = true;
  for (char& byte : std::views::reverse(bytes)) {
    byte = static_cast<char>(~byte + static_cast<int>(carry));
    carry = carry && byte == 0;
  }
}

/// Makes `limbs`, lowest first in base `kBase`, so many times greater and adds to them.
template <uint64_t kBase>
void MultiplyAdd(std::vector<uint32_t>& limbs, uint64_t factor, uint64_t carry) {
  for (uint32_t& limb : limbs) {
    carry += limb * factor;
    limb = carry % kBase;
    carry /= kBase;
  }
  for (; carry != 0; carry /= kBase) limbs.push_back(carry % kBase);
}

std::string BytesOfDigits(std::string_view text) {
  std::vector<uint32_t> limbs;
  for (const char c : text) {
    if (IsDigit(c)) MultiplyAdd<uint64_t{1} << 32>(limbs, 10, c - '0');
  }
  limbs.push_back(0);
  std::string bytes(reinterpret_cast<const char*>(limbs.data()), limbs.size() * sizeof(uint32_t));
  std::ranges::reverse(bytes);
  if (text.starts_with('-')) Negate(bytes);
  return bytes;
}

}  // namespace

bool ReadUnscaled(std::string_view bytes, Int128& value) {
  if (bytes.size() > sizeof value) bytes = Shortest(bytes);
  UInt128 bits = !bytes.empty() && static_cast<int8_t>(bytes[0]) < 0 ? ~UInt128{0} : 0;
  for (const char byte : bytes) bits = bits << 8 | static_cast<uint8_t>(byte);
  value = static_cast<Int128>(bits);
  return bytes.size() <= sizeof value;
}

bool AppendDecimalText(std::string_view bytes, int64_t scale, size_t most_digits, Buffer& out) {
  std::string magnitude(Shortest(bytes));
  if (magnitude.size() > most_digits / 2 + 1) return false;
  ThrowIfStopRequested();
  if (static_cast<int8_t>(magnitude[0]) < 0) {
    out.Append('-');
    Negate(magnitude);
  }
  std::vector<uint32_t> limbs = {0};
  for (const char byte : magnitude)
    MultiplyAdd<1'000'000'000>(limbs, 256, static_cast<uint8_t>(byte));
  out.Append(fmt::format("{}", limbs.back()));
  for (const uint32_t limb : std::views::reverse(limbs) | std::views::drop(1))
    out.Append(fmt::format("{:09}", limb));
  out.Append(fmt::format("e{}", -scale));
  return true;
}

Column UnscaledBytes(const Column& decimals) {
  Findings none;
  return MapText(decimals, FieldType::Of(Kind::kBinary), none, [&](size_t row, Buffer& out) {
    if (decimals.type.kind == Kind::kBigDecimal) {
      out.Append(Shortest(BytesOfDigits(decimals.Text(row))));
      return nullptr;
    }
    const Int128 value = decimals.Values<Int128>()[row];
    const auto others = static_cast<UInt128>(value ^ value >> 127);
    const auto high = static_cast<uint64_t>(others >> 64);
    const int bits =
        high != 0 ? 64 + std::bit_width(high) : std::bit_width(static_cast<uint64_t>(others));
    const int size = bits / 8 + 1;
    const UInt128 aligned = static_cast<UInt128>(value) << 8 * (16 - size);
    const std::array halves = {std::byteswap(static_cast<uint64_t>(aligned >> 64)),
                               std::byteswap(static_cast<uint64_t>(aligned))};
    std::memcpy(out.Room(sizeof halves), halves.data(), sizeof halves);
    out.Resize(out.size() + size);
    return nullptr;
  });
}

}  // namespace wharf::avro
