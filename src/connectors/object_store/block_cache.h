#pragma once

#include <functional>
#include <future>
#include <list>
#include <map>
#include <memory>
#include <mutex>

#include "base/buffer.h"
#include "base/file.h"

namespace wharf::store {

/// The blocks of objects that were used last, in a temporary file.
///
/// A columnar reader goes through all columns of a row group at once, in small steps. A cache that
/// fits in --memory could not hold a block for each, and would fetch them over and over.
class BlockCache : public std::enable_shared_from_this<BlockCache> {
 public:
  /// An object's number, and a block's within it.
  using Key = std::pair<uint64_t, uint64_t>;

  /// Its room in the file is given back with the last reference.
  class Block {
   public:
    Block(std::shared_ptr<const File> file, uint64_t offset, std::string_view bytes);
    Block(const Block&) = delete;
    Block& operator=(const Block&) = delete;
    ~Block();

    void Read(uint64_t offset, std::span<char> out) const { file_->ReadAt(offset_ + offset, out); }

   private:
    std::shared_ptr<const File> file_;
    uint64_t offset_;
    size_t room_;
  };
  using Pending = std::shared_future<std::shared_ptr<const Block>>;

  /// Starts `fetch` in the background unless the block, of `size` bytes, is here or on its way.
  /// One that fails is forgotten.
  Pending Get(Key key, size_t size, std::function<Buffer()> fetch);
  bool Has(Key key);

 private:
  struct Slot {
    Key key;
    size_t room;
    Pending block;
  };

  void Forget(Key key);

  std::mutex mutex_;
  std::shared_ptr<const File> file_;
  uint64_t end_ = 0;
  size_t held_bytes_ = 0;
  /// The one used last comes first.
  std::list<Slot> slots_;
  std::map<Key, std::list<Slot>::iterator> index_;
};

}  // namespace wharf::store
