#include <algorithm>
#include <deque>
#include <future>

#include "base/cancel.h"
#include "formats/records/record_parser.h"
#include "formats/records/record_stream.h"
#include "types/names.h"

namespace wharf::records {
namespace {

struct Table {
  RecordFile file;
  std::vector<std::string> null_markers;
  /// As the file has them, which the schema's names need not be.
  NameIndex keys;
  Schema schema;
};

size_t CountLeaves(const FieldType& type) {
  size_t count = 1;
  for (const Field& child : type.children) count += CountLeaves(child.type);
  return count;
}

/// The most cells that one element of a list or map in `type` has.
size_t WidestElement(const FieldType& type) {
  if (type.kind == Kind::kList || type.kind == Kind::kMap) return CountLeaves(type);
  size_t widest = 0;
  for (const Field& child : type.children) widest = std::max(widest, WidestElement(child.type));
  return widest;
}

void ApplyNullMarkers(std::span<const std::string> markers, Column& column) {
  uint8_t* const nulls = column.CopyNulls();
  for (size_t row = 0; row < column.size; ++row) {
    if (OpeningOf(column, row) == '\0' && std::ranges::contains(markers, column.Text(row)))
      nulls[row] = 1;
  }
}

class RecordSplit : public SourceSplit {
 public:
  RecordSplit(const Table& table, PendingBlock block, std::vector<bool> wanted, size_t most_rows)
      : table_(table),
        block_(std::move(block)),
        wanted_(std::move(wanted)),
        most_rows_(most_rows) {}

  std::optional<Batch> NextBatch() override {
    if (!parser_) parser_.emplace(block_(), table_.file.name);
    if (parser_->IsDone()) return std::nullopt;
    Batch batch;
    const JsonMembers members = parser_->Parse(most_rows_, kMaxColumns, batch);
    Column text = parser_->Text(table_.file.type);
    text.owned_bytes /= std::max<size_t>(members.members().size(), 1);
    batch.columns.assign(wanted_.size(), Column({}, batch.rows));
    for (const auto& [key, values] : members.members()) {
      const std::optional<size_t> index = table_.keys.FindExactly(key);
      if (!index) throw SchemaOutgrown(table_.file.name);
      if (!wanted_[*index]) continue;
      batch.columns[*index] = values.Spread(text, batch.rows);
      if (!table_.null_markers.empty())
        ApplyNullMarkers(table_.null_markers, batch.columns[*index]);
    }
    return batch;
  }

 private:
  const Table& table_;
  PendingBlock block_;
  std::optional<RecordParser> parser_;
  std::vector<bool> wanted_;
  size_t most_rows_;
};

class RecordScan : public Scan {
 public:
  RecordScan(const Table& table, const ScanOptions& options)
      : table_(table), wanted_(options.wanted) {
    // A row has a cell for every column, and an element one for every member, however few of them
    // the text names.
    size_t cells = options.bound_for.empty() ? wanted_.size() : 0;
    size_t widest = 0;
    for (const FieldType& type : options.bound_for) {
      cells += CountLeaves(type);
      widest = std::max(widest, WidestElement(type));
    }
    most_rows_ = options.batch_bytes / std::max<size_t>(cells, 1) + 1;
    stream_ = table.file.open(options.batch_bytes / std::clamp<size_t>(widest / 8, 1, 32),
                              options.stretch);
  }

  std::unique_ptr<SourceSplit> NextSplit() override {
    PendingBlock block = stream_->Next();
    if (!block) return nullptr;
    return std::make_unique<RecordSplit>(table_, std::move(block), wanted_, most_rows_);
  }
  std::optional<Bookmark> Tell() const override { return stream_->Tell(); }

 private:
  const Table& table_;
  std::vector<bool> wanted_;
  std::unique_ptr<RecordStream> stream_;
  size_t most_rows_;
};

/// What one block shows of the columns.
struct BlockKeys {
  std::vector<std::string> keys;
  Batch batch;

  static BlockKeys Of(PendingBlock block, const std::string& source) {
    BlockKeys found;
    const JsonMembers members =
        RecordParser(block(), source).Parse(SIZE_MAX, kMaxColumns, found.batch);
    for (const JsonMembers::Member& member : members.members()) found.keys.push_back(member.name);
    return found;
  }
};

class RecordReader : public FileReader {
 public:
  RecordReader(RecordFile file, const ReadOptions& options)
      : table_{std::move(file), options.null_markers} {
    FindKeys(options);
    for (const std::string& key : table_.keys.names())
      table_.schema.push_back({key, table_.file.type});
    MakeNamesUnique(table_.schema, table_.file.name);
    if (table_.schema.empty() && first_fault_) throw Error(*first_fault_);
  }

  bool has_rows() const { return has_rows_; }
  const Schema& schema() const override { return table_.schema; }
  std::vector<std::string> Notes() const override { return notes_; }
  std::unique_ptr<Scan> OpenScan(const ScanOptions& options) const override {
    return std::make_unique<RecordScan>(table_, options);
  }

 private:
  /// In the start of the file, or with `surveys_structure` in all of it.
  void FindKeys(const ReadOptions& options) {
    const bool reads_all = options.surveys_structure;
    const std::unique_ptr<RecordStream> stream =
        table_.file.open(reads_all ? kMiB : 256 * kKiB, {});
    std::deque<std::future<BlockKeys>> pending;
    const auto take_until = [&](size_t left) {
      for (; pending.size() > left; pending.pop_front()) Add(pending.front().get());
    };
    for (bool is_first = true; reads_all || table_.keys.names().empty(); is_first = false) {
      ThrowIfStopRequested();
      PendingBlock block = stream->Next();
      if (!block) break;
      const bool is_parallel = reads_all && !is_first && options.threads > 1;
      pending.push_back(std::async(is_parallel ? std::launch::async : std::launch::deferred,
                                   BlockKeys::Of, std::move(block), table_.file.name));
      take_until(is_parallel ? options.threads : 0);
    }
    take_until(0);
    notes_ = stream->Notes();
  }

  void Add(const BlockKeys& block) {
    has_rows_ |= block.batch.rows > 0;
    if (!first_fault_ && !block.batch.malformed.empty()) {
      const MalformedRecord& record = block.batch.malformed.front();
      first_fault_ =
          Error(Code::kInvalidData, "{}, and no other record can be read either", record.reason)
              .At({.source = table_.file.name, .line = record.line, .value = record.text})
              .Hint(record.hint);
    }
    for (const std::string& key : block.keys) {
      if (!table_.keys.FindExactly(key)) table_.keys.Add(key);
    }
    if (table_.keys.names().size() <= kMaxColumns) return;
    throw Error(Code::kLimit, "has more than the limit of {} columns", FormatCount(kMaxColumns))
        .At({table_.file.name})
        .Hint(
            "each key of a record is a column; if the rows lie deeper, name their place with "
            "--record-path");
  }

  Table table_;
  std::vector<std::string> notes_;
  std::optional<Error> first_fault_;
  bool has_rows_ = false;
};

}  // namespace

std::unique_ptr<FileReader> OpenRecords(RecordFile file, const ReadOptions& options) {
  auto reader = std::make_unique<RecordReader>(std::move(file), options);
  return reader->has_rows() ? std::move(reader) : nullptr;
}

}  // namespace wharf::records
