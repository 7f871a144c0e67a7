#include "connectors/object_store/object_input.h"

#include <arrow/io/interfaces.h>

#include <atomic>

#include "base/units.h"
#include "connectors/storage/storage.h"

namespace wharf::store {
namespace {

constexpr size_t kBlockBytes = 4 * kMiB;
constexpr uint64_t kBlocksAhead = 4;

std::atomic<uint64_t> objects_opened;

class ObjectInput : public Input, public std::enable_shared_from_this<ObjectInput> {
 public:
  ObjectInput(std::shared_ptr<Client> client, std::shared_ptr<BlockCache> cache, std::string path,
              uint64_t size)
      : client_(std::move(client)), cache_(std::move(cache)), path_(std::move(path)), size_(size) {}

  uint64_t Size() override { return size_; }

  size_t ReadAt(uint64_t offset, std::span<char> out) override {
    size_t done = 0;
    for (uint64_t at = offset; done < out.size() && at < size_; at = offset + done) {
      client_->ThrowIfStopped();
      const uint64_t index = at / kBlockBytes;
      const BlockCache::Pending block = Start(index);
      if (index > 0 && cache_->Has({number_, index - 1})) ReadAhead(index + 1);
      client_->Await(block);
      const size_t count = std::min(out.size() - done, SizeOf(index) - at % kBlockBytes);
      block.get()->Read(at % kBlockBytes, out.subspan(done, count));
      done += count;
    }
    return done;
  }

 private:
  size_t SizeOf(uint64_t index) const { return std::min(kBlockBytes, size_ - index * kBlockBytes); }

  BlockCache::Pending Start(uint64_t index) {
    return cache_->Get({number_, index}, SizeOf(index),
                       [self = shared_from_this(), index] { return self->Fetch(index); });
  }

  void ReadAhead(uint64_t first) {
    for (uint64_t index = first;
         index < first + kBlocksAhead && index * kBlockBytes < size_ && fetching_ < kBlocksAhead;
         ++index)
      Start(index);
  }

  /// Arrow cannot ask for a certain version, so that is looked up before and after. An object of
  /// one block comes by one request, so there the bytes themselves can stand for it.
  Buffer Fetch(uint64_t index) {
    ++fetching_;
    const std::shared_ptr<void> counted(nullptr, [&](void*) { --fetching_; });
    const bool is_whole = size_ <= kBlockBytes;
    if (!is_whole && !is_pinned_) RequireVersion(client_->VersionOf(path_));
    Buffer bytes = ReadRange(*client_, path_, index * kBlockBytes, SizeOf(index));
    const std::string version = client_->VersionOf(path_);
    if (!version.starts_with(fmt::format("{} ", size_))) throw ChangedWhileRead(path_);
    RequireVersion(is_whole ? std::to_string(std::hash<std::string_view>()(bytes.view()))
                            : version);
    return bytes;
  }

  void RequireVersion(const std::string& version) {
    const std::scoped_lock lock(mutex_);
    if (!is_pinned_.exchange(true)) version_ = version;
    if (version != version_) throw ChangedWhileRead(path_);
  }

  std::shared_ptr<Client> client_;
  std::shared_ptr<BlockCache> cache_;
  std::string path_;
  uint64_t size_;
  uint64_t number_ = objects_opened++;
  std::atomic<uint64_t> fetching_ = 0;
  std::mutex mutex_;
  std::atomic<bool> is_pinned_ = false;
  std::string version_;
};

}  // namespace

std::shared_ptr<Input> OpenObject(std::shared_ptr<Client> client, std::shared_ptr<BlockCache> cache,
                                  std::string path, uint64_t size) {
  return std::make_shared<ObjectInput>(std::move(client), std::move(cache), std::move(path), size);
}

Buffer ReadRange(Client& client, const std::string& path, uint64_t offset, size_t count) {
  // Given a size, Arrow makes no request for it.
  arrow::fs::FileInfo info(client.Inner(path), arrow::fs::FileType::File);
  info.set_size(static_cast<int64_t>(offset + count));
  return client.Call("read", path, [=](arrow::fs::FileSystem& files) -> arrow::Result<Buffer> {
    ARROW_ASSIGN_OR_RAISE(const auto file, files.OpenInputFile(info));
    Buffer bytes(count);
    ARROW_RETURN_NOT_OK(file->ReadAt(offset, count, false, bytes.data()));
    bytes.Resize(count);
    return bytes;
  });
}

}  // namespace wharf::store
