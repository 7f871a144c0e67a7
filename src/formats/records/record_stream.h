#pragma once

// JSON, XML and key/value lines all come down to records that are JSON objects. Each key is a
// column of untyped text, in which a nested value stays JSON until it is converted.

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/units.h"
#include "formats/format.h"

namespace wharf::records {

constexpr size_t kMaxRecordBytes = 512 * kMiB;

/// Records that can be parsed without the rest of the file. They have not been checked.
struct RecordBlock {
  struct Record {
    uint32_t begin;
    uint32_t end;
    uint64_t line;
  };

  Buffer text;
  std::vector<Record> records;
  /// In order of line.
  std::vector<MalformedRecord> malformed;
  uint64_t blank_rows = 0;
  uint64_t source_bytes = 0;
  /// Each record is a line, so a fault in one leaves the others readable.
  bool has_lines = false;
  /// The records are not objects, but the values of one column.
  bool has_bare_values = false;

  void Add(std::string_view record, uint64_t line) {
    const auto begin = static_cast<uint32_t>(record.data() - text.data());
    records.push_back({begin, static_cast<uint32_t>(begin + record.size()), line});
  }
};

/// The work that is left to do on a block, which any thread may do.
using PendingBlock = std::move_only_function<RecordBlock()>;

/// One pass over a file. This is the serial part of reading.
class RecordStream {
 public:
  virtual ~RecordStream() = default;
  /// Null at the end.
  virtual PendingBlock Next() = 0;
  /// As `Scan::Tell`.
  virtual std::optional<Bookmark> Tell() const { return std::nullopt; }
  /// What the user should hear of the part that has been read.
  virtual std::vector<std::string> Notes() const { return {}; }
};

struct RecordFile {
  std::string name;
  /// The type of every column.
  FieldType type;
  /// Its arguments are the size of a block, and the part to read.
  std::function<std::unique_ptr<RecordStream>(size_t, const Stretch&)> open;
};

/// Null for a file without records.
std::unique_ptr<FileReader> OpenRecords(RecordFile file, const ReadOptions& options);

/// A format that is not written.
class ReadOnlyFormat : public Format {
 public:
  explicit ReadOnlyFormat(std::string_view name) : name_(name) {}

  bool WritesDigits() const override { return false; }
  TargetColumn ColumnFor(const Field& /*field*/, const WriteOptions& /*options*/) const override {
    Refuse();
  }
  void CheckOptions(const WriteOptions& /*options*/) const override { Refuse(); }
  std::unique_ptr<FileWriter> Create(Output /*output*/, std::span<const TargetColumn> /*columns*/,
                                     const WriteOptions& /*options*/,
                                     size_t /*buffer_bytes*/) const override {
    Refuse();
  }

 private:
  [[noreturn]] void Refuse() const {
    throw Error(Code::kUsage, "{} can be read, but not written", name_)
        .Hint("JSON Lines keeps nested values too");
  }

  std::string_view name_;
};

}  // namespace wharf::records
