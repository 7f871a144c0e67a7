#include "connectors/files/shares.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "base/cancel.h"
#include "connectors/files/true_cause.h"

namespace wharf {
namespace {

/// Cutting text means reading it, so a file is cut only if it alone would hold up a large cluster.
constexpr uint64_t kEnoughShares = 64;

Share::File Describe(const ListedFile& file) {
  return {file.input.name, file.entry.size, file.entry.modified.count()};
}

std::vector<Stretch> Cut(Scan& scan, uint64_t bytes) {
  std::vector<Stretch> stretches(1);
  uint64_t start = scan.Tell().value_or(Bookmark()).bytes;
  for (std::optional<Bookmark> here = scan.Tell(); here && scan.NextSplit() != nullptr;
       here = scan.Tell()) {
    ThrowIfStopRequested();
    if (here->bytes - start < bytes) continue;
    start = here->bytes;
    stretches.back().end_offset = here->offset;
    stretches.push_back({here});
  }
  return stretches;
}

}  // namespace

std::optional<std::vector<Share>> DivideMembers(
    std::span<const Member> members, const ScanOptions& options, uint64_t bytes,
    const std::function<std::unique_ptr<Scan>(const Member&)>& open) {
  std::vector<std::span<const Member>> files;
  uint64_t total = 0;
  const auto is_settled = [&](const Member& member) {
    return options.settled != nullptr && options.settled->contains(member.opened.name);
  };
  for (const auto& file : members | std::views::chunk_by([](const Member& a, const Member& b) {
                            return a.file == b.file;
                          })) {
    if (!file.front().file->entry.IsFile()) return std::nullopt;
    files.emplace_back(file);
    if (!std::ranges::all_of(file, is_settled)) total += file.front().file->entry.size;
  }

  std::vector<Share> shares;
  uint64_t room = 0;
  for (const std::span<const Member> file : files) {
    if (std::ranges::all_of(file, is_settled)) {
      // The files of a share are neighbours, which makes its batches the same wherever it is read.
      room = 0;
      continue;
    }
    const Share::File described = Describe(*file.front().file);
    if (file.size() == 1 && described.size > std::max(bytes + bytes / 2, total / kEnoughShares)) {
      for (const Stretch& stretch : WithTrueCause([&] { return Cut(*open(file.front()), bytes); }))
        shares.push_back({{described}, stretch});
      room = 0;
      continue;
    }
    if (room == 0) {
      shares.emplace_back();
      room = bytes;
    }
    shares.back().files.push_back(described);
    room -= std::min(room, described.size);
  }
  return shares;
}

std::span<const Member> MembersOf(const Share& share, std::span<const Member> members) {
  std::map<std::string_view, std::pair<const Share::File*, bool>> wanted;
  for (const Share::File& file : share.files) wanted[file.name] = {&file, false};
  std::span<const Member> chosen;
  for (const Member& member : members) {
    const auto found = wanted.find(member.file->input.name);
    if (found == wanted.end()) continue;
    auto& [planned, is_found] = found->second;
    const Share::File now = Describe(*member.file);
    is_found = now.size == planned->size && now.modified == planned->modified;
    chosen = {chosen.empty() ? &member : chosen.data(), &member + 1};
  }
  for (const auto& [name, file] : wanted) {
    if (file.second) continue;
    throw Error(Code::kIo,
                "has changed since the plan, or a worker sees another file under its name")
        .At({std::string(name)});
  }
  return chosen;
}

}  // namespace wharf
