#include "formats/avro/avro_reader.h"

#include "formats/avro/value_reader.h"
#include "types/names.h"

namespace wharf::avro {
namespace {

constexpr std::string_view kName = "Avro";
constexpr size_t kMostBatchRows = 32768;

/// What the splits of one scan share.
struct Pass {
  std::string name;
  const Schema& schema;
  ScanOptions options;
  Header header;
  std::unique_ptr<ParsedSchema> types;
};

/// The values that a row takes room for, even if they are all NULL.
size_t CountMembers(const Schema& fields) {
  size_t count = fields.size();
  for (const Field& field : fields) count += CountMembers(field.type.children);
  return count;
}

class BlockSplit : public SourceSplit {
 public:
  BlockSplit(std::shared_ptr<const Pass> pass, FileWindow file, std::vector<Block> blocks,
             uint64_t first_row)
      : pass_(std::move(pass)),
        in_(std::move(file), pass_->header),
        blocks_(std::move(blocks)),
        counted_(blocks_.front().offset),
        place_{pass_->name, first_row, false} {}

  std::optional<Batch> NextBatch() override {
    if (rows_left_ == 0 && next_block_ == blocks_.size()) return std::nullopt;
    return Reading(kName, place_, [&] { return ReadBatch(); });
  }

 private:
  /// Opens blocks until one has a row left. False at the end of the split.
  bool HasRow() {
    while (rows_left_ == 0 && next_block_ < blocks_.size()) {
      const Block& block = blocks_[next_block_++];
      in_.Open(block);
      in_.CountEmpty(block.rows, pass_->types->row());
      rows_left_ = block.rows;
      if (rows_left_ == 0) in_.Close();
    }
    return rows_left_ > 0;
  }

  void ReadRow() {
    const ValueReader* current = fields_.data();
    try {
      ValueReader::ReadRow(fields_, in_, current);
    } catch (const Error&) {
      place_.column = pass_->schema[current - fields_.data()].name;
      throw;
    }
    if (--rows_left_ == 0) in_.Close();
    ++place_.line;
  }

  Batch ReadBatch() {
    const Schema& schema = pass_->schema;
    for (size_t i = fields_.size(); i < schema.size(); ++i)
      fields_.emplace_back(*pass_->types->row().children[i], schema[i].type);
    Batch batch = {.source = pass_->name, .is_text = false, .first_line = place_.line};
    const size_t row_bytes = 8 * CountMembers(schema);
    const uint64_t full = in_.spent() + pass_->options.batch_bytes;
    while (batch.rows < kMostBatchRows && in_.spent() + batch.rows * row_bytes < full && HasRow()) {
      ReadRow();
      ++batch.rows;
    }
    std::vector<Findings> findings(schema.size());
    for (size_t i = 0; i < schema.size(); ++i) {
      batch.columns.push_back(fields_[i].Finish(findings[i]));
      if (pass_->options.wanted[i]) continue;
      batch.columns[i] = Column({}, batch.rows);
      findings[i] = {};
    }
    batch.source_bytes = in_.position() - counted_;
    counted_ = in_.position();
    SetAsideRows(findings, schema, batch);
    return batch;
  }

  std::shared_ptr<const Pass> pass_;
  Cursor in_;
  std::vector<Block> blocks_;
  uint64_t counted_;
  Place place_;
  size_t next_block_ = 0;
  uint64_t rows_left_ = 0;
  std::vector<ValueReader> fields_;
};

class BlockScan : public Scan {
 public:
  BlockScan(std::shared_ptr<const Pass> pass, FileWindow file)
      : pass_(std::move(pass)),
        file_(std::move(file)),
        end_(std::min(file_.file_size(), pass_->options.stretch.end_offset)),
        offset_(pass_->header.size) {
    if (const std::optional<Bookmark>& from = pass_->options.stretch.from) {
      offset_ = from->offset;
      row_ = from->line;
    }
  }

  std::unique_ptr<SourceSplit> NextSplit() override {
    if (offset_ == end_) return nullptr;
    return Reading(kName, {pass_->name}, [&] { return CutSplit(); });
  }
  std::optional<Bookmark> Tell() const override { return Bookmark{offset_, row_, offset_}; }

 private:
  /// The blocks that one read of the file brings in whole, or else a single one.
  std::unique_ptr<SourceSplit> CutSplit() {
    constexpr size_t kLongestCounts = 2 * kMaxVarintBytes;
    const uint64_t left = end_ - offset_;
    file_.View(offset_, std::min<uint64_t>(pass_->options.batch_bytes, left));
    const uint64_t first_row = row_;
    std::vector<Block> blocks;
    do {
      const Block block = Block::Read(file_, offset_, 0);
      if (!blocks.empty() && !file_.Holds(offset_, block.End() - offset_)) break;
      blocks.push_back(block);
      offset_ = block.End();
      row_ += block.rows;
    } while (offset_ < end_ && file_.Holds(offset_, kLongestCounts));
    return std::make_unique<BlockSplit>(pass_, file_, std::move(blocks), first_row);
  }

  std::shared_ptr<const Pass> pass_;
  FileWindow file_;
  uint64_t end_;
  uint64_t offset_;
  uint64_t row_ = 1;
};

class Reader : public FileReader {
 public:
  Reader(InputFile file, const ReadOptions& options)
      : file_(std::move(file)), binary_as_string_(options.binary_as_string) {
    FileWindow bytes(file_.open());
    const std::string json = Header::Read(bytes).schema;
    schema_hash_ = std::hash<std::string>()(json);
    schema_ = ParsedSchema(json, binary_as_string_).Fields(options.nested_as_json);
    MakeNamesUnique(schema_, file_.name);
  }

  const Schema& schema() const override { return schema_; }

  /// The header is read again, since a folder may have too many files to keep theirs.
  std::unique_ptr<Scan> OpenScan(const ScanOptions& options) const override {
    return Reading(kName, {file_.name}, [&] {
      FileWindow bytes(file_.open());
      auto pass = std::make_shared<Pass>(file_.name, schema_, options, Header::Read(bytes));
      pass->types = std::make_unique<ParsedSchema>(pass->header.schema, binary_as_string_);
      if (std::hash<std::string>()(pass->header.schema) != schema_hash_)
        throw Error(Code::kIo, "changed while it was being exported");
      return std::make_unique<BlockScan>(std::move(pass), std::move(bytes));
    });
  }

 private:
  InputFile file_;
  bool binary_as_string_;
  size_t schema_hash_;
  Schema schema_;
};

}  // namespace

std::unique_ptr<FileReader> OpenReader(const InputFile& file, const ReadOptions& options) {
  return Reading(kName, {file.name}, [&] { return std::make_unique<Reader>(file, options); });
}

}  // namespace wharf::avro
