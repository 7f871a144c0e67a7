#pragma once

#include "connectors/object_store/block_cache.h"
#include "connectors/object_store/client.h"
#include "formats/format.h"

namespace wharf::store {

/// An object of `size` bytes, fetched in large blocks, and ahead of a reader that goes straight on.
/// Every byte that it gives is of one version of the object.
std::shared_ptr<Input> OpenObject(std::shared_ptr<Client> client, std::shared_ptr<BlockCache> cache,
                                  std::string path, uint64_t size);

/// Reads by one request. On S3, it goes unnoticed if the object ends within the range.
Buffer ReadRange(Client& client, const std::string& path, uint64_t offset, size_t count);

}  // namespace wharf::store
