#pragma once

#include <future>

#include "connectors/hyper/engine.h"
#include "connectors/sql/table.h"
#include "engine/digest.h"
#include "engine/sink.h"

namespace wharf::hyper {

/// The table of `--table`, by default "Extract"."Extract".
TableName ExtractTable(const ExportRequest& request);

/// Beside that table, the keys that `--delete-flag` deletes.
constexpr std::string_view kDeletedTable = "_wharf_deleted";

/// Writes the rows of a load into a new `.hyper` file. It publishes nothing.
///
/// With a key it keeps the last event of each, and needs row ids.
class Extract : public Load {
 public:
  /// The file is made in a folder of its own within `parent`, or under TMPDIR.
  Extract(Engine& engine, const std::filesystem::path& parent, const LoadSpec& spec,
          const ExportRequest& request, bool lists_deleted);
  ~Extract() override;

  std::unique_ptr<Part> Encode(std::span<const Column> columns) const override;
  void Stage(std::shared_ptr<const Part> part, RefusalHandler on_refusal) override;
  /// The file is then whole, and closed.
  Receipt Finish(const KeyFeed& feed_keys) override;
  void Commit() override {}

  /// Of the rows staged.
  const Digest& sent() const { return sent_; }
  /// Others may put files there too.
  const std::filesystem::path& folder() const { return folder_.path(); }
  std::string path() const { return folder() / "extract.hyper"; }

 private:
  uint64_t Run(const std::string& sql);
  void Open();
  void HandOver();
  void Verify();
  Receipt KeepLastEvents();

  Engine& engine_;
  PrivateFolder folder_;
  const LoadSpec& spec_;
  const ExportRequest& request_;
  bool lists_deleted_;
  TableName name_;
  /// As rows are staged, and the table that takes them.
  std::vector<TargetColumn> columns_;
  std::string staged_;
  std::unique_ptr<postgres::Connection> connection_;

  /// The engine reads files on all its threads, and a stream on one.
  std::optional<File> file_;
  uint64_t file_bytes_ = 0;
  size_t files_ = 0;

  Digest sent_;
  std::stop_source stop_;
  std::future<void> copying_;
};

}  // namespace wharf::hyper
