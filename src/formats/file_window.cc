#include "formats/file_window.h"

#include <algorithm>

#include "formats/damage.h"

namespace wharf {

std::string_view FileWindow::View(uint64_t offset, uint64_t size, uint64_t ahead) {
  if (!Holds(offset, size)) {
    if (offset > file_size_ || size > file_size_ - offset) throw Damage("the file ends too early");
    bytes_.reset();
    auto bytes = std::make_shared<Buffer>(std::clamp(ahead, size, file_size_ - offset));
    bytes->Resize(input_->ReadAt(offset, {bytes->data(), bytes->capacity()}));
    if (bytes->size() < size) throw Damage("the file ends too early");
    bytes_ = std::move(bytes);
    offset_ = offset;
  }
  return bytes_->view().substr(offset - offset_, size);
}

}  // namespace wharf
