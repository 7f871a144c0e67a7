#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "connectors/sql/database.h"
#include "connectors/sql/isolation.h"
#include "connectors/sql/read_back.h"

namespace wharf {

/// Takes the parts of a load into one table, and accounts for their rows. It publishes nothing.
class RowFeed : public Load {
 public:
  struct Options {
    /// Rows that the server refuses are left out and reported. Up to `group_bytes` of parts are
    /// then held back, to spend fewer round trips on them.
    bool isolates = false;
    size_t group_bytes = 0;
    /// The leading columns to keep a digest of; none if empty.
    std::vector<TargetColumn> digested;
  };

  RowFeed(Database& database, std::unique_ptr<BulkWriter> writer, Options options)
      : writer_(std::move(writer)), options_(std::move(options)), isolator_(database) {}

  /// The options for the rows of a load.
  static Options OptionsFor(const Recipe& recipe, const LoadSpec& spec,
                            const ExportRequest& request);

  std::unique_ptr<Part> Encode(std::span<const Column> columns) const override;
  void Stage(std::shared_ptr<const Part> part, RefusalHandler on_refusal) override;
  /// Counts the rows that a trigger kept out as skipped.
  Receipt Finish(const KeyFeed& feed_keys) override;
  void Commit() override {}

  // Once it is finished.
  uint64_t stored() const { return stored_; }
  const Digest& digest() const { return digest_; }
  /// The digest, which counts the rows even if none is kept.
  Digest Sent() const { return {stored_, digest_.sum}; }

 private:
  struct Held {
    size_t first_row;
    std::shared_ptr<const Part> part;
    RefusalHandler on_refusal;
  };

  void Write(const Part& part, size_t begin, size_t end, Digest& digest);
  void SendHeld();

  std::unique_ptr<BulkWriter> writer_;
  Options options_;
  Isolator isolator_;
  std::vector<Held> held_;
  size_t held_rows_ = 0;
  size_t held_bytes_ = 0;
  uint64_t sent_ = 0;
  uint64_t stored_ = 0;
  Digest digest_;
};

}  // namespace wharf
