#include "base/buffer.h"

#include <algorithm>
#include <new>
#include <tuple>

namespace wharf {

void Buffer::Grow(size_t count) { Reallocate(std::max(size_ + count, capacity_ * 2)); }

void Buffer::Reallocate(size_t capacity) {
  void* moved = std::realloc(bytes_.get(), capacity + kPadding);
  if (moved == nullptr) throw std::bad_alloc();
  std::ignore = bytes_.release();
  bytes_.reset(static_cast<char*>(moved));
  capacity_ = capacity;
}

}  // namespace wharf
