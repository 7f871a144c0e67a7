#pragma once

#include <memory>
#include <string_view>

#include "formats/format.h"

namespace wharf {

/// The stretch of a file that was read last. Copies share it, and then move on their own.
class FileWindow {
 public:
  explicit FileWindow(std::shared_ptr<Input> input)
      : input_(std::move(input)), file_size_(input_->Size()) {}

  uint64_t file_size() const { return file_size_; }

  bool Holds(uint64_t offset, uint64_t size) const {
    return bytes_ != nullptr && offset >= offset_ && size <= bytes_->size() &&
           offset - offset_ <= bytes_->size() - size;
  }

  /// Padded bytes, valid until the next call. If they must be read, so are up to `ahead` bytes from
  /// `offset`. Throws `Damage`, before it allocates, if the file does not have them.
  std::string_view View(uint64_t offset, uint64_t size, uint64_t ahead = 0);

 private:
  std::shared_ptr<Input> input_;
  uint64_t file_size_;
  uint64_t offset_ = 0;
  std::shared_ptr<const Buffer> bytes_;
};

}  // namespace wharf
