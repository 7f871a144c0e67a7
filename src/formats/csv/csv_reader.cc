#include "formats/csv/csv_reader.h"

#include "formats/csv/block_parser.h"
#include "formats/csv/block_reader.h"
#include "formats/csv/csv_format.h"

namespace wharf {
namespace {

struct CsvFile {
  InputFile input;
  ReadOptions options;
  csv::Layout layout;
  csv::Refine refine;
};

class CsvSplit : public SourceSplit {
 public:
  CsvSplit(const CsvFile& file, csv::Block block, std::shared_ptr<const ScanOptions> options)
      : file_(file), block_(std::move(block)), options_(std::move(options)) {}

  std::optional<Batch> NextBatch() override {
    std::optional<csv::Block> block = std::exchange(block_, std::nullopt);
    if (!block) return std::nullopt;
    Batch batch = csv::ParseBlock(std::move(*block), file_.input.name, file_.layout, file_.options,
                                  options_->wanted);
    if (file_.refine) file_.refine(batch, *options_);
    return batch;
  }

 private:
  const CsvFile& file_;
  std::optional<csv::Block> block_;
  std::shared_ptr<const ScanOptions> options_;
};

class CsvScan : public Scan {
 public:
  CsvScan(const CsvFile& file, const ScanOptions& options)
      : file_(file),
        options_(std::make_shared<ScanOptions>(options)),
        blocks_(file.input, file.options.encoding, file.layout, options.batch_bytes,
                options.stretch) {}

  std::unique_ptr<SourceSplit> NextSplit() override {
    std::optional<csv::Block> block = blocks_.Next();
    if (!block) return nullptr;
    return std::make_unique<CsvSplit>(file_, std::move(*block), options_);
  }
  std::optional<Bookmark> Tell() const override { return blocks_.Tell(); }

 private:
  const CsvFile& file_;
  std::shared_ptr<const ScanOptions> options_;
  csv::BlockReader blocks_;
};

class CsvReader : public FileReader {
 public:
  explicit CsvReader(CsvFile file) : file_(std::move(file)) {}

  const Schema& schema() const override { return file_.layout.schema; }
  bool HasNames() const override { return !file_.options.no_header; }
  std::vector<std::string> Notes() const override { return file_.layout.notes; }
  std::unique_ptr<Scan> OpenScan(const ScanOptions& options) const override {
    return std::make_unique<CsvScan>(file_, options);
  }

 private:
  CsvFile file_;
};

}  // namespace

std::unique_ptr<FileReader> csv::MakeReader(InputFile file, ReadOptions options, Layout layout,
                                            Refine refine) {
  if (layout.schema.empty()) return nullptr;
  return std::make_unique<CsvReader>(
      CsvFile{std::move(file), std::move(options), std::move(layout), std::move(refine)});
}

std::unique_ptr<FileReader> CsvFormat::Open(InputFile file, const ReadOptions& options) const {
  csv::Layout layout = csv::FindLayout(file, options, delimiter_);
  ReadOptions own = options;
  // Markers are compared once escapes are resolved, when only a text can still read \N.
  if (options.escape) std::erase(own.null_markers, std::string{*options.escape, 'N'});
  return csv::MakeReader(std::move(file), std::move(own), std::move(layout));
}

}  // namespace wharf
