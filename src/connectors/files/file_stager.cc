#include "connectors/files/file_stager.h"

#include "base/pack.h"
#include "connectors/files/packed_rows.h"
#include "connectors/files/read_back.h"
#include "engine/pipeline.h"

namespace wharf {

WHARF_PACKS(StagedFiles::Staged, it.partition, it.path)

FileStager::FileStager(const Location& workspace, const FileLayout& table, const LoadSpec& spec,
                       const ExportRequest& request)
    : workspace_(workspace),
      table_(table),
      spec_(spec),
      request_(request),
      // An upload holds a part or two besides.
      writers_(std::clamp(spec.buffer_bytes / (16 * kMiB), spec.threads,
                          workspace.storage->Concurrency(spec.threads))),
      staged_(workspace, table),
      series_(staged_, "", spec.buffer_bytes),
      spool_(spec.buffer_bytes, Resources::For(request).batch_bytes,
             std::bind_front(&FileStager::WritePartition, this)) {}

std::unique_ptr<Part> FileStager::Encode(std::span<const Column> columns) const {
  const std::vector<Column> values = table_.FileValues(columns);
  return std::make_unique<DigestedPart>(
      table_.keys().empty() ? staged_.Encode(values)
                            : PartitionedRows::Of(values, table_.keys(), table_.KeyValues(columns)),
      values, table_.file_columns(), request_.verify);
}

void FileStager::Stage(std::shared_ptr<const Part> part, RefusalHandler /*on_refusal*/) {
  const auto& rows = static_cast<const DigestedPart&>(*part);
  sent_ += rows.digest();
  rows_ += rows.rows();
  if (table_.keys().empty()) return series_.Write(rows.encoded());
  spool_.Add(static_cast<const PartitionedRows&>(rows.encoded()));
}

void FileStager::Adopt(const std::string& staged) {
  uint64_t rows = 0;
  std::vector<StagedFiles::Staged> files;
  Unpack(staged, rows, files);
  rows_ += rows;
  adopted_.append_range(files);
}

Receipt FileStager::Finish(const KeyFeed& /*feed_keys*/) {
  series_.Close();
  spool_.Finish(writers_);
  if (request_.verify) {
    Digest found;
    for (const auto& [partition, digest] : DigestsOfStaged()) found += digest;
    RequireSameFiles(sent_, found);
  }
  staged_.Sync();
  staged_.Adopt(std::exchange(adopted_, {}));
  return {.staged = Pack(rows_, staged_.files())};
}

void FileStager::AddEmptyFile() {
  series_.Open();
  series_.Close();
  staged_.Sync();
}

void FileStager::WritePartition(const std::string& partition, const PartitionSpool::Reader& rows) {
  StagedFiles::Series series(staged_, partition, spec_.buffer_bytes / writers_);
  rows([&](Buffer packed) {
    series.Write(*staged_.Encode(UnpackRows(std::move(packed), table_.file_columns())));
  });
  series.Close();
}

std::map<std::string, Digest> FileStager::DigestsOf(std::span<const Placed> files) const {
  std::vector<Digest> digests(files.size());
  const size_t at_once = std::clamp<size_t>(files.size(), 1, writers_);
  ForEachInParallel(files.size(), at_once, [&](size_t i) {
    const auto& [storage, path] = files[i].second;
    digests[i] = DigestOfFile(storage->Open(path, storage->Stat(path)), table_.format(),
                              table_.file_columns(), std::max<size_t>(1, spec_.threads / at_once),
                              spec_.buffer_bytes / at_once);
  });
  std::map<std::string, Digest> by_partition;
  for (size_t i = 0; i < files.size(); ++i) by_partition[files[i].first] += digests[i];
  return by_partition;
}

std::map<std::string, Digest> FileStager::DigestsOfStaged() const {
  std::vector<Placed> files;
  for (const auto& [partition, path] : staged_.files())
    files.push_back({table_.Canonical(partition), {workspace_.storage, path}});
  return DigestsOf(files);
}

std::unique_ptr<Load> BeginFileShare(std::shared_ptr<Storage> storage,
                                     const std::string& invitation, const FileLayout& table,
                                     const LoadSpec& spec, const ExportRequest& request) {
  // In an object store a folder may not show before its first file.
  if (!invitation.contains("://") && !storage->Stat(invitation).IsFolder()) {
    throw Error(Code::kNotFound, "a worker does not see the folder {}", invitation)
        .Hint("the target must be in an object store, or on a file system that all machines share");
  }
  return std::make_unique<FileStager>(Location{std::move(storage), invitation}, table, spec,
                                      request);
}

}  // namespace wharf
