#pragma once

// ORC's run-length encodings, read.

#include <span>
#include <vector>

#include "formats/orc/byte_stream.h"

namespace wharf::orc {

class ByteDecoder {
 public:
  explicit ByteDecoder(ByteStream& in) : in_(in) {}

  uint8_t Next();
  /// For a stream of bits: a byte of 0 or 1 for each, flipped if `invert`. May write 7 past them.
  void ReadBits(std::span<uint8_t> out, bool invert);

 private:
  ByteStream& in_;
  int left_ = 0;
  bool repeats_ = false;
  uint8_t value_ = 0;
  uint64_t spare_bits_ = 0;  ///< A byte for each.
  size_t spare_count_ = 0;
};

class IntegerDecoder {
 public:
  IntegerDecoder(ByteStream& in, bool is_signed, bool is_version_2)
      : in_(in), is_signed_(is_signed), is_version_2_(is_version_2) {}

  void Read(std::span<int64_t> out);

 private:
  uint64_t Decoded(uint64_t stored) const;
  void ReadRunOfVersion1();
  void ReadRunOfVersion2();
  void ReadPatchedBase(int width);
  void ReadDelta(int width);

  ByteStream& in_;
  bool is_signed_;
  bool is_version_2_;
  std::vector<uint64_t> run_;  ///< Unsigned, so that damage wraps around.
  size_t taken_ = 0;
};

}  // namespace wharf::orc
