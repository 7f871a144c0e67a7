#pragma once

#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <string_view>
#include <utility>

namespace wharf {

/// Growable bytes that are not initialized. `kPadding` bytes past the capacity may be read and
/// written, so that loops can work in whole vectors without a tail case.
class Buffer {
 public:
  static constexpr size_t kPadding = 64;

  Buffer() : Buffer(0) {}
  explicit Buffer(size_t capacity) { Reallocate(capacity); }

  char* data() { return bytes_.get(); }
  const char* data() const { return bytes_.get(); }
  size_t size() const { return size_; }
  size_t capacity() const { return capacity_; }
  std::string_view view() const { return {data(), size_}; }

  /// Makes room for `count` more bytes and returns where they go. Follow with `EndAt`.
  char* Room(size_t count) {
    if (count > capacity_ - size_) [[unlikely]]
      Grow(count);
    return data() + size_;
  }
  void EndAt(const char* end) { size_ = end - data(); }

  void Append(std::string_view bytes) {
    if (bytes.empty()) return;
    std::memcpy(Room(bytes.size()), bytes.data(), bytes.size());
    size_ += bytes.size();
  }
  void Append(char byte) {
    *Room(1) = byte;
    ++size_;
  }
  /// Requires `size` to be within the capacity.
  void Resize(size_t size) { size_ = size; }

 private:
  struct Free {
    void operator()(char* bytes) const { std::free(bytes); }
  };

  void Grow(size_t count);
  void Reallocate(size_t capacity);

  std::unique_ptr<char, Free> bytes_;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

/// Copies `size` bytes and returns the end of the copy. May read and write up to 32 bytes past
/// them, so both sides must be padded, and what follows `to` must not matter yet.
inline char* CopyPadded(char* to, const char* from, size_t size) {
  if (size <= 32) [[likely]] {
    std::memcpy(to, from, 32);
  } else {
    std::memcpy(to, from, size);
  }
  return to + size;
}

}  // namespace wharf
