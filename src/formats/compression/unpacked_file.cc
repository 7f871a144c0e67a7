#include "formats/compression/unpacked_file.h"

#include <mutex>

#include "base/file.h"
#include "base/units.h"
#include "formats/compression/streamed_input.h"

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

using Share = std::shared_ptr<const std::atomic<double>>;

class PackedSplit : public SourceSplit {
 public:
  PackedSplit(std::unique_ptr<SourceSplit> split, double share)
      : split_(std::move(split)), share_(share) {}

  std::optional<Batch> NextBatch() override {
    std::optional<Batch> batch = split_->NextBatch();
    if (batch)
      batch->source_bytes =
          static_cast<uint64_t>(static_cast<double>(batch->source_bytes) * share_);
    return batch;
  }

 private:
  std::unique_ptr<SourceSplit> split_;
  double share_;
};

class PackedScan : public Scan {
 public:
  PackedScan(std::unique_ptr<Scan> scan, Share share)
      : scan_(std::move(scan)), share_(std::move(share)) {}

  std::unique_ptr<SourceSplit> NextSplit() override {
    std::unique_ptr<SourceSplit> split = scan_->NextSplit();
    return split == nullptr ? nullptr : std::make_unique<PackedSplit>(std::move(split), *share_);
  }

 private:
  std::unique_ptr<Scan> scan_;
  Share share_;
};

class PackedReader : public FileReader {
 public:
  PackedReader(std::unique_ptr<FileReader> reader, Share share)
      : reader_(std::move(reader)), share_(std::move(share)) {}

  const Schema& schema() const override { return reader_->schema(); }
  bool HasNames() const override { return reader_->HasNames(); }
  std::vector<std::string> Notes() const override { return reader_->Notes(); }
  std::optional<uint64_t> RowCount() const override { return reader_->RowCount(); }
  std::unique_ptr<Scan> OpenScan(const ScanOptions& options) const override {
    return std::make_unique<PackedScan>(reader_->OpenScan(options), share_);
  }

 private:
  std::unique_ptr<FileReader> reader_;
  Share share_;
};

}  // namespace

UnpackedFile::UnpackedFile(std::string name, OpenDecoder open) {
  const auto watch = [name, share = share_](uint64_t packed, uint64_t unpacked) {
    RefuseBomb(packed, unpacked, name);
    if (unpacked > 0) *share = static_cast<double>(packed) / static_cast<double>(unpacked);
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
  return std::make_unique<PackedReader>(std::move(reader), share_);
}

}  // namespace wharf
