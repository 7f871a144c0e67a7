#include "connectors/files/file_source.h"

#include "base/strings.h"
#include "connectors/files/file_table.h"
#include "connectors/files/folder_pruning.h"
#include "engine/pipeline.h"
#include "formats/registry/formats.h"

namespace wharf {
namespace {

class FileSource : public FileTable {
 public:
  FileSource(std::shared_ptr<const Listing> listing, std::vector<ListedFile> files,
             ReadOptions options, size_t at_once, std::set<std::string> text_keys,
             Provenance provenance)
      : FileTable(std::move(files), std::move(options), at_once, std::move(text_keys)),
        listing_(std::move(listing)),
        provenance_(std::move(provenance)) {
    provenance_.can_reopen = FileTable::Bytes().has_value();
    provenance_.files = VersionsOf(members());
  }

  const Provenance& provenance() const override { return provenance_; }
  std::string BaseName() const override { return listing_->base_name(); }
  bool Covers(const std::string& path) const override { return listing_->Covers(path); }

  std::vector<std::string> Notes() const override {
    std::vector<std::string> notes = FileTable::Notes();
    if (!listing_->passed_over().empty())
      notes.push_back("subfolders were not read: " + QuotedList(listing_->passed_over()));
    return notes;
  }

 private:
  std::shared_ptr<const Listing> listing_;
  Provenance provenance_;
};

bool WantsHeader(const std::string& file, const ReadOptions& options) {
  const std::string_view format =
      FormatOfExtension(options.format.empty() ? file : "named." + options.format);
  return format != "json" && format != "jsonl" && format != "hive" && format != "kv" &&
         format != "sqoop";
}

Error NoFiles(const Location& location, const ExportRequest& request) {
  if (request.partition.empty()) {
    return Error(Code::kNotFound, "no data file matches {}", location.path)
        .Hint("files whose names start with _ or . are not data");
  }
  std::string partition;
  for (const auto& [key, value] : request.partition) partition += fmt::format("{}={}/", key, value);
  return Error(Code::kNotFound, "{} has no data file in the partition {}", location.path, partition)
      .Hint("spell each value as its folder does");
}

/// The keys whose values are text, if all are weighed. Some alone may look like numbers, which
/// would make "7" and "007" one value.
std::set<std::string> TextKeys(const Listing& listing) {
  std::set<std::string> keys;
  for (const auto& [key, values] : listing.key_values()) {
    if (AreOnlyText(values)) keys.insert(key);
  }
  return keys;
}

}  // namespace

std::unique_ptr<Source> OpenFileSource(const Location& location, const ExportRequest& request) {
  ReadOptions options = request.read;
  options.threads = Resources::For(request).threads;
  const Provenance provenance = {
      .identity = location.path == "-" ? "-" : location.storage->Resolve(location.path),
      .opened_at = std::chrono::system_clock::now()};
  const auto listed = std::make_shared<const Listing>(
      ListSettled(location, request.partition, request.lock_timeout, options.threads,
                  request.no_subfolders ? Listing::Depth::kTop : Listing::Depth::kAny));
  const Listing& listing = *listed;
  const size_t at_once = location.storage->Concurrency(options.threads);
  if (listing.files().empty() && !listing.passed_over().empty()) {
    throw Error(Code::kNotFound, "{} has only subfolders, which are not read", location.path)
        .Hint("name one of them, or all with a glob that ends in /*");
  }
  if (listing.files().empty()) throw NoFiles(location, request);
  std::string first;
  const auto open = [&](std::vector<ListedFile> files) {
    if (!request.only_files.empty()) {
      std::erase_if(files, [&](const ListedFile& file) {
        return !request.only_files.contains(file.input.name);
      });
      if (files.empty()) throw NoFiles(location, request);
    }
    first = files.front().input.name;
    const bool leaves_some_out =
        !request.partition.empty() || files.size() < listing.files().size();
    std::set<std::string> text_keys = leaves_some_out && request.date_patterns.empty()
                                          ? TextKeys(listing)
                                          : std::set<std::string>();
    return std::make_unique<FileSource>(listed, std::move(files), options, at_once,
                                        std::move(text_keys), provenance);
  };
  std::vector<ListedFile> kept = PruneByFolders(listing.files(), request, at_once);
  const bool is_pruned = kept.size() < listing.files().size();
  std::unique_ptr<FileSource> source = open(std::move(kept));
  if (is_pruned && source->OverridesFolders()) source = open(listing.files());
  // A table without even its header is more likely cut off than empty.
  if (source->schema().empty() && WantsHeader(first, options))
    throw Error(Code::kInvalidData, "is empty: it has not even a header").At({first});
  return source;
}

}  // namespace wharf
