#include "formats/xlsx/shared_strings.h"

#include <sys/mman.h>

#include <array>
#include <atomic>

#include "base/file.h"
#include "base/units.h"
#include "formats/xlsx/xml_blocks.h"
#include "formats/xlsx/xml_cursor.h"

namespace wharf::xlsx {

/// Bytes that are appended, sealed, and then read.
class SharedStrings::Store {
 public:
  Store() = default;
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  ~Store() {
    in_memory_ -= counted_;
    if (mapped_ != nullptr) munmap(mapped_, spilled_);
  }

  Buffer& tail() { return tail_; }
  uint64_t size() const { return spilled_ + tail_.size(); }

  /// Call now and then while appending.
  void Settle() {
    in_memory_ += tail_.size() - std::exchange(counted_, tail_.size());
    if (!file_ && (in_memory_ <= 32 * kMiB || tail_.size() < 16 * kKiB)) return;
    if (!file_) file_.emplace(File::Temporary());
    file_->Write(tail_.view());
    spilled_ += std::exchange(tail_, Buffer()).size();
    in_memory_ -= std::exchange(counted_, 0);
  }

  void Seal() {
    Settle();
    if (!file_) return;
    void* const mapped = mmap(nullptr, spilled_, PROT_READ, MAP_SHARED, file_->fd(), 0);
    if (mapped == MAP_FAILED) throw Error::FromErrno("map", file_->name());
    mapped_ = static_cast<char*>(mapped);
    file_.reset();
  }

  std::string_view view() const {
    return mapped_ == nullptr ? tail_.view() : std::string_view(mapped_, spilled_);
  }

 private:
  static inline std::atomic<size_t> in_memory_;

  Buffer tail_;
  size_t counted_ = 0;
  std::optional<File> file_;
  uint64_t spilled_ = 0;
  char* mapped_ = nullptr;
};

SharedStrings::SharedStrings(const std::optional<InputFile>& part)
    : texts_(std::make_shared<Store>()), offsets_(std::make_shared<Store>()) {
  if (!part) return;
  const auto note_offset = [&] {
    const uint64_t offset = texts_->size();
    offsets_->tail().Append({reinterpret_cast<const char*>(&offset), sizeof offset});
  };
  note_offset();
  XmlBlocks blocks(*part, "si", 256 * kKiB);
  while (const std::optional<XmlBlock> block = blocks.Next()) {
    XmlCursor cursor(block->text.view(), part->name);
    for (Tag tag; cursor.Next(tag);) {
      if (tag.name != "si" || !tag.opens) continue;
      cursor.AppendString(tag, texts_->tail());
      note_offset();
    }
    texts_->Settle();
    offsets_->Settle();
  }
  texts_->Seal();
  offsets_->Seal();
}

std::optional<std::string_view> SharedStrings::Find(uint64_t number) const {
  const std::string_view offsets = offsets_->view();
  std::array<uint64_t, 2> range{};
  if (offsets.empty() || number >= offsets.size() / sizeof(uint64_t) - 1) return std::nullopt;
  std::memcpy(range.data(), offsets.data() + number * sizeof(uint64_t), sizeof range);
  return texts_->view().substr(range[0], range[1] - range[0]);
}

}  // namespace wharf::xlsx
