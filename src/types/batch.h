#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "types/column.h"
#include "types/share.h"

namespace wharf {

/// A record that could not be cut into the schema's fields.
struct MalformedRecord {
  uint64_t line;
  std::string reason;
  std::string hint;
  std::string text;
  std::string column;  ///< Where the fault lies, if in one field.
};

/// Tells a row from all others of its source, in every scan, and grows in source order. It is made
/// of the numbers of its split, its batch and its row, so no split needs to know of the others.
using RowId = int64_t;
/// The ids of one batch differ in these low bits only.
constexpr int kRowIdBits = 23;

/// Consecutive rows of a source.
struct Batch {
  /// One for each field of the schema. A column's type is what its file has, which may differ from
  /// the schema's; a field that the file lacks, or that the scan did not ask for, is kNull.
  std::vector<Column> columns;
  size_t rows = 0;
  /// Not among `rows`. In order of line.
  std::vector<MalformedRecord> malformed;
  /// Rows without a value that the reader passed over.
  uint64_t blank_rows = 0;
  /// Rows that were read, and that a filter left out. Not among `rows`.
  uint64_t skipped = 0;
  /// This batch's share of the source's size.
  uint64_t source_bytes = 0;

  /// Row `i` has the id `first_id + i`. The pipeline sets it.
  RowId first_id = 0;

  std::string source;
  bool is_text = true;
  uint64_t first_line = 1;
  /// Each row's line. Empty when row `i` is at `first_line + i`.
  std::vector<uint64_t> lines;

  uint64_t Line(size_t row) const { return lines.empty() ? first_line + row : lines[row]; }
  Place PlaceOf(size_t row) const { return {source, Line(row), is_text}; }

  /// Leaves only the rows `kept`, which are in order. Some of the others may become `records`.
  void Keep(std::span<const uint32_t> kept, std::vector<MalformedRecord> records = {});
};

/// A piece of a source that can be read apart from the others, by one thread at a time.
class SourceSplit {
 public:
  virtual ~SourceSplit() = default;
  virtual std::optional<Batch> NextBatch() = 0;
};

/// One pass over a source: its splits in order. Used by one thread at a time, so `NextSplit` does
/// as little as it can and leaves the work to the split.
class Scan {
 public:
  virtual ~Scan() = default;
  /// Null at the end. A split may outlive the scan, but not the source.
  virtual std::unique_ptr<SourceSplit> NextSplit() = 0;

  /// Where the next split begins, in a file that can be read from the middle.
  virtual std::optional<Bookmark> Tell() const { return std::nullopt; }
  /// In place of reading: its rows in order, as shares of about `bytes` for `ScanOptions::share`.
  /// Nothing if another process could not read them.
  virtual std::optional<std::vector<Share>> Divide(uint64_t /*bytes*/) { return std::nullopt; }
};

/// Rows in the form in which a target takes them. Only its encoder knows what is inside.
class Part {
 public:
  Part(size_t rows, size_t bytes) : rows_(rows), bytes_(bytes) {}
  virtual ~Part() = default;

  size_t rows() const { return rows_; }
  /// The memory that it holds.
  size_t bytes() const { return bytes_; }

 private:
  size_t rows_;
  size_t bytes_;
};

}  // namespace wharf
