#pragma once

#include <span>

#include "connectors/files/listing.h"
#include "formats/registry/formats.h"

namespace wharf {

/// One file, or one member of an archive, and where its columns go in a table.
struct Member {
  const ListedFile* file;
  OpenedFile opened;
  std::vector<size_t> positions;
  std::vector<std::pair<size_t, const PartitionValue*>> partitions;
};

/// Reads the members one after the other, giving their batches the table's columns.
std::unique_ptr<Scan> ScanMembers(std::span<const Member> members, const ScanOptions& options);

}  // namespace wharf
