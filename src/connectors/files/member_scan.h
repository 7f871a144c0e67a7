#pragma once

#include <span>

#include "connectors/files/listing.h"
#include "engine/source.h"
#include "formats/registry/formats.h"

namespace wharf {

/// One file, or one member of an archive, and where its columns go in a table.
struct Member {
  const ListedFile* file;
  OpenedFile opened;
  std::vector<size_t> positions;
  std::vector<std::pair<size_t, const PartitionValue*>> partitions;
};

/// Opens up to `at_once` of the files at a time. They must outlive the members, which have yet to
/// get their places.
std::vector<Member> OpenMembers(std::span<const ListedFile> files, const ReadOptions& options,
                                size_t at_once);

/// Where each states its own.
std::optional<uint64_t> RowCountOf(std::span<const Member> members);
/// Of those that are not pipes.
std::vector<Provenance::File> VersionsOf(std::span<const Member> members);

/// Reads the members one after the other, giving their batches the table's columns.
std::unique_ptr<Scan> ScanMembers(std::span<const Member> members, const ScanOptions& options);

}  // namespace wharf
