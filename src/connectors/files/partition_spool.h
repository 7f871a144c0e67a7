#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>

#include "base/file.h"
#include "types/batch.h"

namespace wharf {

/// The rows of one batch, packed and grouped by partition.
class PartitionedRows : public Part {
 public:
  struct Group {
    /// Such as "day=2025-03-01/shop=7/".
    std::string partition;
    /// In the packed bytes.
    size_t end = 0;
  };

  static std::unique_ptr<Part> Of(std::span<const Column> values, std::span<const std::string> keys,
                                  std::span<const Column> key_values);

  PartitionedRows(size_t rows, Buffer packed, std::vector<Group> groups);

 private:
  friend class PartitionSpool;

  Buffer packed_;
  std::vector<Group> groups_;
};

/// Gathers each partition's rows, in memory and then in one temporary file, so that its files can
/// be written one at a time. So any number of partitions, in any order, get files of a good size.
class PartitionSpool {
 public:
  /// Gives a partition's packed rows in order, about a batch at a time.
  using Reader = std::function<void(const std::function<void(Buffer)>& take)>;
  using Drain = std::function<void(const std::string& partition, const Reader& rows)>;

  PartitionSpool(size_t memory, size_t batch_bytes, Drain drain)
      : memory_(memory), batch_bytes_(batch_bytes), drain_(std::move(drain)) {}

  /// Drains a partition as soon as it has enough for a file.
  void Add(const PartitionedRows& rows);
  /// Drains the rest, so many at a time.
  void Finish(size_t at_once);

 private:
  /// Some rows in the file. Each is preceded by the extent before it, so memory holds only the
  /// last.
  struct Extent {
    uint64_t offset = 0;
    uint64_t size = 0;
  };
  struct Rows {
    std::string held;
    Extent last;
    uint64_t spilled_bytes = 0;
  };

  void Spill(Rows& rows);
  void Read(const Rows& rows, const std::function<void(Buffer)>& take) const;
  void DrainOne(const std::string& partition, const Rows& rows) const;

  size_t memory_;
  size_t batch_bytes_;
  Drain drain_;
  std::unordered_map<std::string, Rows> partitions_;
  size_t held_bytes_ = 0;
  std::optional<File> file_;
  uint64_t file_size_ = 0;
};

}  // namespace wharf
