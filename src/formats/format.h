#pragma once

// The contract of a file format. Formats see bytes through `Input` and `Output`, and know nothing
// of where those are kept.

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "formats/format_options.h"
#include "types/batch.h"
#include "types/mark.h"
#include "types/target_column.h"

namespace wharf {

/// The bytes of one open file. Thread-safe.
class Input {
 public:
  virtual ~Input() = default;
  /// Fills `out` unless the file ends first. Returns the bytes read.
  virtual size_t ReadAt(uint64_t offset, std::span<char> out) = 0;
  /// On a pipe, this waits for its end.
  virtual uint64_t Size() = 0;
};

/// A file that can be opened any number of times, so that none is held open between passes.
struct InputFile {
  std::string name;
  std::function<std::shared_ptr<Input>()> open;
};

using Output = std::function<void(std::string_view)>;

struct ScanOptions {
  /// Which fields of the schema to read.
  std::vector<bool> wanted;
  /// The size to aim for. A batch always holds a whole row, however large.
  size_t batch_bytes = size_t{1} << 20;
  /// Empty, or for each field the nested type that it is bound for, else kNull. A reader needs that
  /// where its text does not show how it is nested.
  std::vector<FieldType> bound_for;
  std::vector<Bound> bounds;
  /// The names of files that need not be read. Optional.
  std::shared_ptr<const std::unordered_set<std::string>> settled;
  /// For a table of files: the only rows to read. Optional; it outlives the scan.
  const Share* share = nullptr;
  /// For one file, whose scans give bookmarks.
  Stretch stretch;
};

/// Thrown by a scan whose reader took its schema from the start of the file, and has now met a
/// record that does not fit it. The run starts again with `ReadOptions::surveys_structure`.
class SchemaOutgrown : public Error {
 public:
  explicit SchemaOutgrown(const std::string& file)
      : Error(Code::kIo, "{} changed while it was being read", file) {}
};

/// One file whose schema has been read.
class FileReader {
 public:
  virtual ~FileReader() = default;

  /// Names are unique.
  virtual const Schema& schema() const = 0;
  /// False when the file does not name its columns.
  virtual bool HasNames() const { return true; }
  /// What the reader found out or passed over that the user should hear of.
  virtual std::vector<std::string> Notes() const { return {}; }
  /// Where the file states it.
  virtual std::optional<uint64_t> RowCount() const { return std::nullopt; }

  /// Can be called again, for another pass.
  virtual std::unique_ptr<Scan> OpenScan(const ScanOptions& options) const = 0;
};

class FileWriter {
 public:
  virtual ~FileWriter() = default;

  /// Thread-safe. The columns have the types that `Format::ColumnFor` chose, and passed its checks.
  virtual std::unique_ptr<Part> Encode(std::span<const Column> columns) const = 0;
  /// Called for each part in order, by one thread.
  virtual void Write(const Part& part) = 0;
  /// Writes whatever ends the file.
  virtual void Finish() = 0;
};

class Format {
 public:
  virtual ~Format() = default;

  /// Null for a file with nothing in it, not even a schema.
  virtual std::unique_ptr<FileReader> Open(InputFile file, const ReadOptions& options) const = 0;

  /// Whether numbers are written as their digits, so that 12.50 can stay 12.50.
  virtual bool WritesDigits() const = 0;
  virtual TargetColumn ColumnFor(const Field& field, const WriteOptions& options) const = 0;
  /// Throws `Code::kUsage` for an option that the format cannot honour.
  virtual void CheckOptions(const WriteOptions& options) const = 0;
  /// The writer may hold back up to `buffer_bytes`.
  virtual std::unique_ptr<FileWriter> Create(Output output, std::span<const TargetColumn> columns,
                                             const WriteOptions& options,
                                             size_t buffer_bytes) const = 0;
};

/// A part that is just bytes.
class BytesPart : public Part {
 public:
  BytesPart(size_t rows, Buffer bytes, std::vector<uint32_t> row_ends = {})
      : Part(rows, bytes.capacity() + row_ends.size() * sizeof(uint32_t)),
        bytes_(std::move(bytes)),
        row_ends_(std::move(row_ends)) {}

  std::string_view All() const { return bytes_.view(); }
  /// The bytes of the rows from `begin` up to `end`. Requires that `row_ends` was given.
  std::string_view Rows(size_t begin, size_t end) const;

 private:
  Buffer bytes_;
  std::vector<uint32_t> row_ends_;
};

}  // namespace wharf
