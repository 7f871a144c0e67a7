#pragma once

#include "connectors/files/partition_spool.h"
#include "connectors/files/staged_files.h"
#include "engine/digest.h"
#include "engine/sink.h"

namespace wharf {

/// Takes the rows of a load into files in a workspace. It publishes nothing, so it is all the load
/// that the task of a cluster needs.
class FileStager : public Load {
 public:
  /// A file, and the canonical name of its partition.
  using Placed = std::pair<std::string, Location>;

  FileStager(const Location& workspace, const FileLayout& table, const LoadSpec& spec,
             const ExportRequest& request);

  std::unique_ptr<Part> Encode(std::span<const Column> columns) const override;
  void Stage(std::shared_ptr<const Part> part, RefusalHandler on_refusal) override;
  std::string Invite() override { return workspace_.path; }
  void Adopt(const std::string& staged) override;
  /// Verifies the files that were written here, if that is wanted, and syncs them.
  Receipt Finish(const KeyFeed& feed_keys) override;
  void Commit() override {}

  // Once it is finished.
  uint64_t rows() const { return rows_; }
  const std::vector<StagedFiles::Staged>& files() const { return staged_.files(); }
  /// Makes one more file, without rows.
  void AddEmptyFile();
  /// By partition.
  std::map<std::string, Digest> DigestsOf(std::span<const Placed> files) const;
  std::map<std::string, Digest> DigestsOfStaged() const;

 private:
  void WritePartition(const std::string& partition, const PartitionSpool::Reader& rows);

  Location workspace_;
  const FileLayout& table_;
  const LoadSpec& spec_;
  const ExportRequest& request_;
  size_t writers_;
  StagedFiles staged_;
  StagedFiles::Series series_;
  PartitionSpool spool_;
  Digest sent_;
  uint64_t rows_ = 0;
  std::vector<StagedFiles::Staged> adopted_;
};

/// Has the contract of `Sink::BeginShare`, for a folder load whose desk is in `storage`.
std::unique_ptr<Load> BeginFileShare(std::shared_ptr<Storage> storage,
                                     const std::string& invitation, const FileLayout& table,
                                     const LoadSpec& spec, const ExportRequest& request);

}  // namespace wharf
