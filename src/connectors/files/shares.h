#pragma once

#include "connectors/files/member_scan.h"

namespace wharf {

/// Has the contract of `Scan::Divide`. `open` starts a scan of one member, in which bookmarks are
/// sought.
std::optional<std::vector<Share>> DivideMembers(
    std::span<const Member> members, const ScanOptions& options, uint64_t bytes,
    const std::function<std::unique_ptr<Scan>(const Member&)>& open);

/// The members from the first file of `share` to its last. Throws unless all those are there,
/// unchanged.
std::span<const Member> MembersOf(const Share& share, std::span<const Member> members);

}  // namespace wharf
