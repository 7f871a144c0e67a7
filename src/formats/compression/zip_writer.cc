#include "formats/compression/zip_writer.h"

#include <algorithm>

namespace wharf {
namespace {

using namespace std::string_view_literals;

constexpr uint16_t kVersion = 20;
constexpr uint16_t kZip64Version = 45;
/// Sizes follow the data, and names are UTF-8.
constexpr uint16_t kFlags = 0x0808;
constexpr uint16_t kDeflate = 8;
/// 1980-01-01, so that the same rows give the same file.
constexpr uint32_t kTime = 0x0021'0000;

/// The numbers in a row, each as wide as its type, lowest byte first.
template <typename... Numbers>
std::string Fields(Numbers... numbers) {
  std::string bytes;
  (bytes.append(reinterpret_cast<const char*>(&numbers), sizeof numbers), ...);
  return bytes;
}

/// All ones refer a reader to the Zip64 field.
uint32_t Narrow(uint64_t number) { return std::min<uint64_t>(number, UINT32_MAX); }

/// The product of two polynomials, modulo that of CRC-32. The top bit is the constant term.
uint32_t Multiply(uint32_t a, uint32_t b) {
  uint32_t product = 0;
  for (; a != 0; a <<= 1) {
    if (a >> 31 != 0) product ^= b;
    b = b >> 1 ^ ((b & 1) != 0 ? 0xEDB88320 : 0);
  }
  return product;
}

/// The CRC-32 of some bytes and then a piece, from that of each.
uint32_t ExtendChecksum(uint32_t checksum, const Piece& piece) {
  uint32_t shift = 1U << (31 - 8);
  for (uint64_t size = piece.size; size != 0; size >>= 1, shift = Multiply(shift, shift)) {
    if ((size & 1) != 0) checksum = Multiply(checksum, shift);
  }
  return checksum ^ piece.checksum;
}

}  // namespace

void ZipWriter::Write(std::string_view bytes) {
  output_(bytes);
  written_ += bytes.size();
}

void ZipWriter::StartMember(std::string path) {
  EndMember();
  const Member& member = member_.emplace(std::move(path), written_);
  Write("PK\x03\x04" +
        Fields(kVersion, kFlags, kDeflate, kTime, 0U, 0U, 0U,
               static_cast<uint16_t>(member.path.size()), uint16_t{0}) +
        member.path);
}

void ZipWriter::Append(const Piece& piece) {
  Member& member = member_.value();  // NOLINT(bugprone-unchecked-optional-access): it throws.
  Write(piece.packed.view());
  member.packed_size += piece.packed.size();
  member.size += piece.size;
  member.checksum = ExtendChecksum(member.checksum, piece);
}

void ZipWriter::Add(std::string path, std::string_view content) {
  StartMember(std::move(path));
  Append(Compress(Compression::kZip, content));
}

void ZipWriter::EndMember() {
  if (!member_) return;
  auto [path, offset, packed_size, size, checksum] = std::move(*member_);
  member_.reset();
  constexpr std::string_view kLastBlock = "\x03\x00"sv;
  Write(kLastBlock);
  packed_size += kLastBlock.size();
  const bool is_long = std::max(size, packed_size) >= UINT32_MAX;
  Write("PK\x07\x08" + Fields(checksum) +
        (is_long ? Fields(packed_size, size) : Fields(Narrow(packed_size), Narrow(size))));

  std::string extra;
  for (const uint64_t number : {size, packed_size, offset}) {
    if (number >= UINT32_MAX) extra += Fields(number);
  }
  if (!extra.empty()) extra.insert(0, Fields(uint16_t{1}, static_cast<uint16_t>(extra.size())));
  const uint16_t version = extra.empty() ? kVersion : kZip64Version;
  // Made on Unix, as a plain file that all may read.
  const auto made_by = static_cast<uint16_t>(3 << 8 | version);
  constexpr uint32_t kAttributes = 0100644U << 16;
  directory_ +=
      "PK\x01\x02" +
      Fields(made_by, version, kFlags, kDeflate, kTime, checksum, Narrow(packed_size), Narrow(size),
             static_cast<uint16_t>(path.size()), static_cast<uint16_t>(extra.size()), uint16_t{0},
             0U, kAttributes, Narrow(offset)) +
      path + extra;
  ++members_;
}

void ZipWriter::Finish() {
  EndMember();
  const uint64_t offset = written_;
  Write(directory_);
  if (offset >= UINT32_MAX) {
    const uint64_t record = written_;
    Write("PK\x06\x06" + Fields(uint64_t{44}, kZip64Version, kZip64Version, 0U, 0U,
                                uint64_t{members_}, uint64_t{members_}, uint64_t{directory_.size()},
                                offset));
    Write("PK\x06\x07" + Fields(0U, record, 1U));
  }
  Write("PK\x05\x06" +
        Fields(0U, members_, members_, Narrow(directory_.size()), Narrow(offset), uint16_t{0}));
}

}  // namespace wharf
