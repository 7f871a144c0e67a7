#include "connectors/object_store/block_cache.h"

#include "base/units.h"
#include "connectors/object_store/client.h"

namespace wharf::store {
namespace {

constexpr size_t kCapacity = 512 * kMiB;

/// Only whole pages can be given back.
size_t RoomFor(size_t size) { return (size + 4 * kKiB - 1) / (4 * kKiB) * (4 * kKiB); }

}  // namespace

BlockCache::Block::Block(std::shared_ptr<const File> file, uint64_t offset, std::string_view bytes)
    : file_(std::move(file)), offset_(offset), room_(RoomFor(bytes.size())) {
  file_->WriteAt(offset, bytes);
}

BlockCache::Block::~Block() { file_->Discard(offset_, room_); }

BlockCache::Pending BlockCache::Get(Key key, size_t size, std::function<Buffer()> fetch) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = index_.find(key); known != index_.end()) {
    slots_.splice(slots_.begin(), slots_, known->second);
    return known->second->block;
  }
  if (file_ == nullptr) file_ = std::make_shared<File>(File::Temporary());
  const size_t room = RoomFor(size);
  while (held_bytes_ + room > kCapacity) Forget(slots_.back().key);
  Pending block = InBackground([self = shared_from_this(), key, fetch = std::move(fetch),
                                offset = std::exchange(end_, end_ + room)] {
    try {
      return std::make_shared<const Block>(self->file_, offset, fetch().view());
    } catch (...) {
      const std::scoped_lock failed(self->mutex_);
      self->Forget(key);
      throw;
    }
  });
  held_bytes_ += room;
  index_[key] = slots_.insert(slots_.begin(), {key, room, block});
  return block;
}

bool BlockCache::Has(Key key) {
  const std::scoped_lock lock(mutex_);
  return index_.contains(key);
}

void BlockCache::Forget(Key key) {
  const auto known = index_.extract(key);
  if (known.empty()) return;
  held_bytes_ -= known.mapped()->room;
  slots_.erase(known.mapped());
}

}  // namespace wharf::store
