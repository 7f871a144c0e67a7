#pragma once

#include <algorithm>

#include "base/units.h"
#include "formats/format.h"

namespace wharf {

/// An output that counts its bytes, and takes small pieces without a system call for each.
class GatheredOutput {
 public:
  explicit GatheredOutput(Output output) : output_(std::move(output)) {}

  uint64_t size() const { return size_; }

  void Write(std::string_view bytes) {
    size_ += bytes.size();
    if (held_.size() + bytes.size() > kMostHeld) Flush();
    bytes.size() > kMostHeld ? output_(bytes) : held_.Append(bytes);
  }

  void Flush() {
    if (held_.size() > 0) output_(std::exchange(held_, {}).view());
  }

 private:
  static constexpr size_t kMostHeld = 64 * kKiB;

  Output output_;
  Buffer held_;
  uint64_t size_ = 0;
};

/// A part with a piece for each column of a columnar file.
template <typename Piece>
class PiecesPart : public Part {
 public:
  PiecesPart(size_t rows, size_t bytes, std::vector<Piece> pieces)
      : Part(rows, bytes), pieces_(std::move(pieces)) {}

  std::span<const Piece> pieces() const { return pieces_; }

 private:
  std::vector<Piece> pieces_;
};

/// Whether a columnar writer that holds so much should write it out. Readers share a file among
/// their threads by row groups or stripes, so these are no larger than they need to be.
constexpr bool EndsRowGroup(size_t rows, size_t bytes, size_t buffer_bytes) {
  constexpr size_t kEnoughRows = 1 << 18;
  return bytes >= std::min(buffer_bytes, 128 * kMiB) ||
         (rows >= kEnoughRows && bytes >= 8 * kMiB) || rows >= 16 * kEnoughRows;
}

}  // namespace wharf
