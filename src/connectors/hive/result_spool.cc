#include "connectors/hive/result_spool.h"

#include <algorithm>

#include "base/file.h"
#include "connectors/files/packed_rows.h"
#include "types/convert.h"
#include "types/mapped_scan.h"

namespace wharf::hive {
namespace {

constexpr size_t kFirstRows = 100;
constexpr size_t kMostRows = 100'000;

/// Values that are not of the type stay as they came, for the engine to judge.
Column Typed(const Column& sent, const FieldType& type) {
  Findings findings;
  const bool is_text = sent.type.kind == Kind::kBinary && type.kind != Kind::kBinary;
  const Column text = is_text ? Convert(sent, FieldType::Of(Kind::kString), {}, findings) : sent;
  if (!findings.invalid.empty()) return sent;
  const Column values = Convert(text, type, {}, findings);
  return findings.invalid.empty() ? values : text;
}

}  // namespace

class ResultSpool::Pieces {
 public:
  Pieces(Session& session, std::string name, std::vector<FieldType> types)
      : session_(session), name_(std::move(name)), types_(std::move(types)) {}

  /// Fetches it if need be. Its columns are as they were sent. Nothing past the end.
  std::optional<Batch> Get(size_t index, size_t batch_bytes) {
    if (index == pieces_.size() && !has_all_) return Fetch(batch_bytes);
    if (index == pieces_.size()) return std::nullopt;
    const Piece& piece = pieces_[index];
    Buffer packed(piece.bytes);
    packed.Resize(file_.ReadAt(piece.offset, {packed.data(), piece.bytes}));
    return AsBatch(piece, UnpackRows(std::move(packed), sent_));
  }

  void Convert(Batch& batch) const {
    for (size_t i = 0; i < types_.size(); ++i)
      batch.columns[i] = Typed(batch.columns[i], types_[i]);
  }

 private:
  struct Piece {
    uint64_t offset = 0;
    size_t bytes = 0;
    uint64_t rows_before = 0;
    size_t rows = 0;
  };

  std::optional<Batch> Fetch(size_t batch_bytes) {
    const Piece last = pieces_.empty() ? Piece() : pieces_.back();
    std::vector<Column> columns = session_.Fetch(
        pieces_.empty() ? kFirstRows
                        : std::clamp<size_t>(batch_bytes * last.rows / last.bytes, 1, kMostRows));
    has_all_ = columns.empty();
    if (has_all_) return std::nullopt;
    const auto is_as_before = [](const Column& now, const TargetColumn& before) {
      return now.type == before.type;
    };
    for (size_t i = sent_.size(); i < columns.size(); ++i)
      sent_.push_back({.type = columns[i].type});
    if (columns.size() != types_.size() || !std::ranges::equal(columns, sent_, is_as_before))
      throw Error(Code::kIo, "the server sent other columns than it announced").At({name_});
    Buffer packed;
    for (size_t row = 0; row < columns.front().size; ++row) PackRow(columns, row, packed);
    const Piece piece = {last.offset + last.bytes, packed.size(), last.rows_before + last.rows,
                         columns.front().size};
    file_.WriteAt(piece.offset, packed.view());
    pieces_.push_back(piece);
    return AsBatch(piece, std::move(columns));
  }

  Batch AsBatch(const Piece& piece, std::vector<Column> columns) const {
    return {.columns = std::move(columns),
            .rows = piece.rows,
            .source = name_,
            .is_text = false,
            .first_line = piece.rows_before + 1};
  }

  Session& session_;
  std::string name_;
  std::vector<FieldType> types_;
  std::vector<TargetColumn> sent_;
  File file_ = File::Temporary();
  std::vector<Piece> pieces_;
  bool has_all_ = false;
};

namespace {

class SpoolScan : public Scan {
 public:
  SpoolScan(std::shared_ptr<ResultSpool::Pieces> pieces, size_t batch_bytes)
      : pieces_(std::move(pieces)), batch_bytes_(batch_bytes) {}

  std::unique_ptr<SourceSplit> NextSplit() override {
    std::optional<Batch> batch = pieces_->Get(next_, batch_bytes_);
    if (!batch) return nullptr;
    ++next_;
    return ScanOf(std::move(*batch))->NextSplit();
  }

 private:
  std::shared_ptr<ResultSpool::Pieces> pieces_;
  size_t batch_bytes_;
  size_t next_ = 0;
};

}  // namespace

ResultSpool::ResultSpool(Session& session, std::string name, std::vector<FieldType> types)
    : pieces_(std::make_shared<Pieces>(session, std::move(name), std::move(types))) {}

std::unique_ptr<Scan> ResultSpool::OpenScan(size_t batch_bytes) const {
  return MapBatches(std::make_unique<SpoolScan>(pieces_, batch_bytes),
                    std::bind_front(&Pieces::Convert, pieces_));
}

}  // namespace wharf::hive
