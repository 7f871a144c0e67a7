#pragma once

#include "connectors/object_store/client.h"
#include "connectors/storage/storage.h"

namespace wharf::store {

/// An upload that is completed only to publish it, where the system has those and nothing is to be
/// read back. Otherwise a hidden file that is moved.
std::unique_ptr<NewFile> NewObject(const Location& location, std::shared_ptr<Client> client,
                                   NewFileOptions options);

}  // namespace wharf::store
