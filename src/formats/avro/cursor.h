#pragma once

#include <utility>

#include "formats/avro/container.h"
#include "formats/avro/schema.h"
#include "formats/damage.h"
#include "formats/stored_values.h"
#include "formats/varint.h"

namespace wharf::avro {

/// Reads the values of blocks. It inflates no more than is asked for, so a block takes little
/// memory however large it is, and one that holds more than its rows is found out at once.
class Cursor {
 public:
  Cursor(FileWindow file, const Header& header);

  void Open(const Block& block);
  /// Throws unless the block ends here.
  void Close();
  /// How far the file has been read.
  uint64_t position() const { return offset_; }

  int64_t Long() {
    Want(kMaxVarintBytes);
    uint64_t value = static_cast<uint8_t>(*at_);
    MoveTo(value < 0x80 ? at_ + 1 : ReadVarint(at_, value));
    return Unzigzag(value);
  }

  /// Which of so many branches or symbols comes next.
  size_t Index(size_t count) {
    const auto index = static_cast<size_t>(Long());
    if (index >= count) [[unlikely]]
      Fail("a union or enum has no such choice");
    return index;
  }

  template <typename T>
  T Raw() {
    Want(sizeof(T));
    MoveTo(at_ + sizeof(T));
    return ReadRaw<T>(at_ - sizeof(T));
  }

  /// Appends the next `size` bytes.
  void Bytes(uint64_t size, Buffer& out) {
    if (std::cmp_greater(size, end_ - at_)) [[unlikely]]
      return BytesInPieces(size, out);
    Spend(size);
    out.EndAt(CopyText(out.Room(size), at_, size));
    at_ += size;
  }

  /// The number of items in the next run of an array or map; 0 at its end.
  uint64_t Items(const Node& collection);

  /// Counts values that take no bytes, of which a few bytes could claim any number.
  void CountEmpty(uint64_t count, const Node& node);

  /// What is read takes memory. `Spend` adds that up, and holds each field to its limit.
  void StartField() { ceiling_ = spent_ + kMaxFieldBytes; }
  void Spend(uint64_t bytes) {
    if (bytes > ceiling_ - spent_) [[unlikely]]
      ThrowFieldTooLong();
    spent_ += bytes;
  }
  uint64_t spent() const { return spent_; }

  [[noreturn]] static void Fail(const char* detail);

 private:
  /// Makes so many bytes lie together, unless the block ends first.
  void Want(size_t count) {
    if (std::cmp_less(end_ - at_, count) && !is_drained_) [[unlikely]]
      Refill();
  }
  void MoveTo(const char* next) {
    if (next == nullptr || next > end_) [[unlikely]]
      Fail("a block ends within a row");
    at_ = next;
  }
  void Refill();
  void BytesInPieces(uint64_t size, Buffer& out);

  const char* at_ = nullptr;
  const char* end_ = nullptr;
  uint64_t spent_ = 0;
  uint64_t ceiling_ = 0;
  bool is_drained_ = true;
  bool is_between_frames_ = false;
  uint64_t empty_values_left_ = 0;

  FileWindow file_;
  const Header& header_;
  std::unique_ptr<Inflater> inflater_;
  Buffer data_;
  uint64_t offset_ = 0;  ///< Of the stored bytes that are still to be inflated, up to `block_end_`.
  uint64_t block_end_ = 0;
};

}  // namespace wharf::avro
