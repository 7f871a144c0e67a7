#include "formats/orc/run_decoder.h"

#include <algorithm>
#include <bit>

#include "formats/damage.h"
#include "formats/orc/layout.h"
#include "formats/varint.h"

namespace wharf::orc {
namespace {

/// Reads values of `width` bits each, highest first.
void Unpack(ByteStream& in, size_t width, std::span<uint64_t> out) {
  const char* bytes = in.Take((out.size() * width + 7) / 8).data();
  size_t bit = 0;
  for (uint64_t& value : out) {
    value = std::byteswap(ReadRaw<uint64_t>(bytes + bit / 8)) << bit % 8 >> (64 - width);
    bit += width;
  }
}

uint64_t BigEndian(ByteStream& in, int bytes) {
  uint64_t value = 0;
  while (bytes-- > 0) value = value << 8 | in.Byte();
  return value;
}

}  // namespace

uint8_t ByteDecoder::Next() {
  if (left_ == 0) {
    const int header = in_.Byte();
    repeats_ = header < 0x80;
    left_ = repeats_ ? header + 3 : 0x100 - header;
    if (repeats_) value_ = in_.Byte();
  }
  --left_;
  return repeats_ ? value_ : in_.Byte();
}

void ByteDecoder::ReadBits(std::span<uint8_t> out, bool invert) {
  for (size_t at = 0; at < out.size();) {
    if (spare_count_ == 0) {
      const uint64_t byte = Next() ^ (invert ? 0xFF : 0);
      spare_bits_ = byte * 0x8040201008040201 >> 7 & 0x0101010101010101;
      spare_count_ = 8;
    }
    std::memcpy(&out[at], &spare_bits_, sizeof spare_bits_);
    const size_t used = std::min(spare_count_, out.size() - at);
    spare_bits_ >>= 8 * used % 64;
    spare_count_ -= used;
    at += used;
  }
}

void IntegerDecoder::Read(std::span<int64_t> out) {
  while (!out.empty()) {
    if (taken_ == run_.size()) {
      is_version_2_ ? ReadRunOfVersion2() : ReadRunOfVersion1();
      taken_ = 0;
    }
    const size_t count = std::min(out.size(), run_.size() - taken_);
    std::memcpy(out.data(), &run_[taken_], count * sizeof(int64_t));
    taken_ += count;
    out = out.subspan(count);
  }
}

uint64_t IntegerDecoder::Decoded(uint64_t stored) const {
  return is_signed_ ? Unzigzag(stored) : stored;
}

void IntegerDecoder::ReadRunOfVersion1() {
  const int header = in_.Byte();
  if (header >= 0x80) {
    run_.resize(0x100 - header);
    for (uint64_t& value : run_) value = Decoded(in_.Varint());
    return;
  }
  run_.resize(header + 3);
  const auto step = static_cast<uint64_t>(SignedByte(in_.Byte()));
  uint64_t next = Decoded(in_.Varint());
  for (uint64_t& value : run_) value = std::exchange(next, next + step);
}

void IntegerDecoder::ReadRunOfVersion2() {
  const int header = in_.Byte();
  const int kind = header >> 6;
  if (kind == kShortRepeat)
    return run_.assign((header & 7) + 3, Decoded(BigEndian(in_, (header >> 3) + 1)));
  const int width_code = header >> 1 & 0x1F;
  run_.resize(((header & 1) << 8 | in_.Byte()) + 1);
  if (kind == kDelta) return ReadDelta(width_code == 0 ? 0 : kWidths[width_code]);
  if (kind == kPatchedBase) return ReadPatchedBase(kWidths[width_code]);
  Unpack(in_, kWidths[width_code], run_);
  if (!is_signed_) return;
  for (uint64_t& value : run_) value = Unzigzag(value);
}

void IntegerDecoder::ReadPatchedBase(int width) {
  const int third = in_.Byte();
  const int fourth = in_.Byte();
  const int base_bytes = (third >> 5) + 1;
  const int patch_width = kWidths[third & 0x1F];
  const auto* entry_width = std::ranges::lower_bound(kWidths, patch_width + (fourth >> 5) + 1);
  if (entry_width == kWidths.end() || width == 64) throw Damage("a patch is too wide");
  const uint64_t sign = uint64_t{1} << (8 * base_bytes - 1);
  const uint64_t stored_base = BigEndian(in_, base_bytes);
  const uint64_t base = (stored_base & sign) == 0 ? stored_base : -(stored_base ^ sign);
  Unpack(in_, width, run_);

  std::array<uint64_t, 32> room{};
  const auto patches = std::span(room).first(fourth & 0x1F);
  if (!patches.empty()) Unpack(in_, *entry_width, patches);
  size_t at = 0;
  for (const uint64_t entry : patches) {
    at += entry >> patch_width;
    if (at >= run_.size()) throw Damage("a patch lies outside its run");
    run_[at] |= (entry & ((uint64_t{1} << patch_width) - 1)) << width;
  }
  for (uint64_t& value : run_) value += base;
}

void IntegerDecoder::ReadDelta(int width) {
  uint64_t next = Decoded(in_.Varint());
  const int64_t step = Unzigzag(in_.Varint());
  if (width == 0 || run_.size() <= 2) {
    for (uint64_t& value : run_) value = std::exchange(next, next + step);
    return;
  }
  run_[0] = next;
  run_[1] = next += step;
  const auto others = std::span(run_).subspan(2);
  Unpack(in_, width, others);
  for (uint64_t& value : others) value = next += step < 0 ? -value : value;
}

}  // namespace wharf::orc
