#include "connectors/files/listing.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <thread>

#include "base/cancel.h"
#include "base/strings.h"
#include "connectors/files/glob.h"
#include "connectors/files/intent.h"
#include "connectors/files/location.h"
#include "connectors/files/versioned_tables.h"
#include "connectors/storage/streams.h"
#include "engine/pipeline.h"
#include "formats/registry/formats.h"

namespace wharf {
namespace {

/// A partition's key may start with an underscore, though.
bool IsHidden(std::string_view name) {
  return name.starts_with('.') || (name.starts_with('_') && !name.contains('='));
}

/// Sorts folder by folder, and drops what two choices of a glob have both found.
void SortByName(std::vector<ListedFile>& files) {
  std::vector<std::pair<std::string, ListedFile*>> order;
  order.reserve(files.size());
  for (ListedFile& file : files) order.emplace_back(ReplaceAll(file.input.name, "/", "\1"), &file);
  std::ranges::sort(order, [](const auto& a, const auto& b) {
    return strverscmp(a.first.c_str(), b.first.c_str()) < 0;
  });
  std::vector<ListedFile> sorted;
  sorted.reserve(files.size());
  for (const auto& [name, file] : order) {
    if (sorted.empty() || sorted.back().input.name != file->input.name)
      sorted.push_back(std::move(*file));
  }
  files = std::move(sorted);
}

}  // namespace

Listing::Listing(const Location& location, std::vector<ColumnSetting> partition, size_t threads,
                 Depth depth)
    : storage_(location.storage),
      partition_(std::move(partition)),
      threads_(storage_->Concurrency(threads)),
      depth_(depth),
      scheme_(SchemeOf(location.path)) {
  const std::string& path = location.path;
  const Entry entry = path == "-" ? Entry{.type = Entry::Type::kStream} : storage_->Stat(path);
  if (entry.IsFolder()) {
    Walk(AsFolder(path), std::vector<std::vector<std::string>>(1));
  } else if (!entry.Exists() && Glob::HasWildcard(path)) {
    const Glob glob(path);
    Walk(glob.root, glob.choices);
  } else if (entry.IsFile() && partition_.empty()) {
    files_.push_back({storage_->Open(path, entry), entry});
    reaches_.push_back({storage_->Resolve(path)});
    base_name_ = StemOf(path);
  } else if (entry.Exists() && partition_.empty()) {
    files_.push_back({PipedFile(path == "-" ? File::Inherited(STDIN_FILENO, "standard input")
                                            : File::Open(path, O_RDONLY)),
                      entry});
  }
}

void Listing::Walk(const std::string& root, std::span<const std::vector<std::string>> choices) {
  const std::string resolved = storage_->Resolve(root);
  base_name_ = NameOf(resolved);
  RefusePartOfVersionedTable({storage_, root});
  std::vector<Visit> starts;
  for (const std::vector<std::string>& patterns : choices) {
    starts.push_back({root, resolved, patterns});
    reaches_.push_back({resolved, patterns});
  }
  LookInto(std::move(starts));
  // A folder that links lead to is read once, and under its own name where that is listed.
  while (!links_.empty()) {
    std::ranges::sort(links_, {}, &Visit::path);
    LookInto(std::exchange(links_, {}));
  }
  SortByName(files_);

  // Last, since publishing may have begun meanwhile.
  std::vector<std::string> tables = EnclosingTables({storage_, root});
  if (!std::ranges::contains(unsettled_, root)) tables.push_back(root);
  for (const std::string& table : tables) {
    if (Glimpse(*storage_, table + kIntentName).Exists()) unsettled_.push_back(table);
  }
}

void Listing::LookInto(std::vector<Visit> level) {
  while (!level.empty()) {
    std::erase_if(level, [&](const Visit& visit) {
      return !visited_.insert(visit.resolved + '\0' + Join(visit.patterns, "/")).second;
    });
    std::vector<std::vector<Entry>> entries(level.size());
    ForEachInParallel(level.size(), threads_, [&](size_t i) {
      ThrowIfStopRequested();
      entries[i] = storage_->List(level[i].path);
    });
    std::vector<Visit> next_level;
    for (size_t i = 0; i < level.size(); ++i) {
      for (const Entry& entry : entries[i]) Add(level[i], entry, next_level);
    }
    level = std::move(next_level);
  }
}

void Listing::Add(const Visit& folder, const Entry& entry, std::vector<Visit>& next_level) {
  if (entry.name == kIntentName) unsettled_.push_back(folder.path);
  const bool matches = folder.patterns.empty() || MatchesName(folder.patterns.front(), entry.name);
  // A glob that passes by a folder of another table is not reading that one.
  if (entry.IsFolder() && (matches || IsHidden(entry.name) || entry.name == "metadata"))
    RefuseVersionedTable({storage_, folder.path}, entry);
  if (!matches || IsHidden(entry.name)) return;

  const std::string path = folder.path + entry.name;
  const auto below = folder.patterns.subspan(folder.patterns.empty() ? 0 : 1);
  if (!entry.Exists() && below.empty())
    throw Error(Code::kNotFound, "cannot read {}: it is a link that leads nowhere", path);
  if (entry.is_link) reaches_.push_back({storage_->Resolve(path), {below.begin(), below.end()}});
  if (entry.IsFile() && below.empty() && HasAllKeys(folder.partitions))
    files_.push_back({storage_->Open(path, entry), entry, folder.partitions});
  if (!entry.IsFolder()) return;
  if (depth_ == Depth::kTop && folder.patterns.empty()) return passed_over_.push_back(path);

  Visit visit = {path + '/',
                 entry.is_link ? reaches_.back().resolved : folder.resolved + '/' + entry.name,
                 below, folder.partitions};
  if (std::optional<PartitionValue> partition = PartitionValue::Parse(entry.name)) {
    if (partition->value) key_values_[partition->key].insert(*partition->value);
    if (IsRuledOut(*partition)) return;
    visit.partitions.push_back(std::move(*partition));
  }
  (entry.is_link ? links_ : next_level).push_back(std::move(visit));
}

bool Listing::IsRuledOut(const PartitionValue& folder) const {
  return std::ranges::any_of(partition_, [&](const ColumnSetting& wanted) {
    return FoldCase(wanted.column) == FoldCase(folder.key) &&
           (wanted.value == kNullPartition ? folder.value.has_value()
                                           : folder.value != wanted.value);
  });
}

bool Listing::HasAllKeys(std::span<const PartitionValue> partitions) const {
  return std::ranges::all_of(partition_, [&](const ColumnSetting& wanted) {
    return std::ranges::any_of(partitions, [&](const PartitionValue& partition) {
      return FoldCase(wanted.column) == FoldCase(partition.key);
    });
  });
}

bool Listing::Covers(const std::string& path) const {
  if (SchemeOf(path).empty() != scheme_.empty()) return false;
  const std::string resolved = storage_->Resolve(path);
  const bool is_folder = path.ends_with('/');
  const auto reaches_it = [&](const Reach& reach) {
    if (is_folder && (reach.resolved + '/').starts_with(resolved + '/')) return true;
    if (resolved == reach.resolved) return reach.patterns.empty();
    if (!resolved.starts_with(reach.resolved + '/')) return false;
    const std::vector<std::string> names = Split(resolved.substr(reach.resolved.size() + 1), '/');
    for (size_t i = 0; i < names.size(); ++i) {
      if (IsHidden(names[i])) return false;
      if (i < reach.patterns.size() && !MatchesName(reach.patterns[i], names[i])) return false;
    }
    return is_folder || names.size() >= reach.patterns.size();
  };
  if (std::ranges::any_of(reaches_, reaches_it)) return true;
  if (!scheme_.empty()) return false;
  const Entry entry = storage_->Stat(path);
  return entry.IsFile() && std::ranges::any_of(files_, [&](const ListedFile& file) {
           return file.entry.identity == entry.identity;
         });
}

Listing ListSettled(const Location& location, const std::vector<ColumnSetting>& partition,
                    std::chrono::milliseconds patience, size_t threads, Listing::Depth depth) {
  using Clock = std::chrono::steady_clock;
  const auto deadline = Clock::now() + std::min<Clock::duration>(patience, std::chrono::seconds(2));
  while (true) {
    Listing listing(location, partition, threads, depth);
    if (listing.unsettled().empty()) return listing;
    if (Clock::now() >= deadline) {
      throw Error(Code::kUnavailable, "{} has only part of the files of an export",
                  listing.unsettled().front().empty() ? "." : listing.unsettled().front())
          .Hint("wait for that export to end; if it has died, run it again");
    }
    std::this_thread::sleep_for(2 * kCancelPollInterval);
    ThrowIfStopRequested();
  }
}

}  // namespace wharf
