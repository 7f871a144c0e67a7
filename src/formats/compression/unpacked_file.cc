#include "formats/compression/unpacked_file.h"

#include <mutex>

#include "base/cancel.h"
#include "base/file.h"
#include "base/units.h"
#include "formats/compression/streamed_input.h"
#include "types/mapped_scan.h"

namespace wharf {
namespace {

/// One temporary file serves all that are stored, so that they do not use up descriptors.
struct Store {
  File file = File::Temporary();
  uint64_t size = 0;
};

class StoredInput : public Input {
 public:
  explicit StoredInput(Input& content) {
    static std::mutex mutex;
    static std::weak_ptr<Store> shared;
    const std::scoped_lock lock(mutex);
    store_ = shared.lock();
    if (store_ == nullptr) shared = store_ = std::make_shared<Store>();
    start_ = store_->size;
    Buffer block(256 * kKiB);
    while (const size_t count = content.ReadAt(size_, {block.data(), block.capacity()})) {
      store_->file.Write({block.data(), count});
      store_->size += count;
      size_ += count;
    }
  }

  size_t ReadAt(uint64_t offset, std::span<char> out) override {
    if (offset >= size_) return 0;
    return store_->file.ReadAt(start_ + offset, out.first(std::min(out.size(), size_ - offset)));
  }
  uint64_t Size() override { return size_; }

 private:
  std::shared_ptr<Store> store_;
  uint64_t start_ = 0;
  uint64_t size_ = 0;
};

constexpr uint64_t kSuspectAfterBytes = 4 * kMiB;

/// Unpacking alone is far quicker than reading rows, so it finds a bomb before they take any time.
void ScoutForBomb(Decoder& decoder, const std::string& name) {
  Buffer block(256 * kKiB);
  uint64_t unpacked = 0;
  while (const size_t count = decoder.Read({block.data(), block.capacity()})) {
    ThrowIfStopRequested();
    unpacked += count;
    RefuseBomb(decoder.PackedBytes(), unpacked, name);
    if (unpacked > kSuspectAfterBytes && !PacksLikeBomb(decoder.PackedBytes(), unpacked)) return;
  }
}

using Ratio = std::shared_ptr<const std::atomic<double>>;

class PackedReader : public FileReader {
 public:
  PackedReader(std::unique_ptr<FileReader> reader, Ratio ratio)
      : reader_(std::move(reader)), ratio_(std::move(ratio)) {}

  const Schema& schema() const override { return reader_->schema(); }
  bool HasNames() const override { return reader_->HasNames(); }
  std::vector<std::string> Notes() const override { return reader_->Notes(); }
  std::optional<uint64_t> RowCount() const override { return reader_->RowCount(); }
  std::unique_ptr<Scan> OpenScan(const ScanOptions& options) const override {
    return MapBatches(reader_->OpenScan(options), [ratio = ratio_](Batch& batch) {
      batch.source_bytes = static_cast<uint64_t>(static_cast<double>(batch.source_bytes) * *ratio);
    });
  }

 private:
  std::unique_ptr<FileReader> reader_;
  Ratio ratio_;
};

}  // namespace

UnpackedFile::UnpackedFile(std::string name, OpenDecoder open) {
  const auto scouted = std::make_shared<std::atomic<bool>>();
  const auto watch = [name, open, scouted, ratio = ratio_](uint64_t packed, uint64_t unpacked) {
    RefuseBomb(packed, unpacked, name);
    if (unpacked > kSuspectAfterBytes && PacksLikeBomb(packed, unpacked) &&
        !scouted->exchange(true))
      ScoutForBomb(*open(), name);
    if (unpacked > 0) *ratio = static_cast<double>(packed) / static_cast<double>(unpacked);
  };
  stream_ = {std::move(name),
             [open = std::move(open), watch] { return StreamedInput(open, watch); }};
}

UnpackedFile UnpackedFile::Of(const InputFile& file, Compression compression) {
  return {file.name, [file, compression] {
            auto next = [input = file.open(), offset = uint64_t{0}](std::span<char> out) mutable {
              const size_t count = input->ReadAt(offset, out);
              offset += count;
              return count;
            };
            return MakeDecoder(compression, std::move(next), file.name);
          }};
}

InputFile UnpackedFile::Stored() const {
  return {stream_.name, [input = std::make_shared<StoredInput>(*stream_.open())] { return input; }};
}

std::unique_ptr<FileReader> UnpackedFile::CountingPackedBytes(
    std::unique_ptr<FileReader> reader) const {
  return std::make_unique<PackedReader>(std::move(reader), ratio_);
}

}  // namespace wharf
