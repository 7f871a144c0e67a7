#include "connectors/sql/read_back.h"

#include "base/cancel.h"
#include "base/strings.h"
#include "base/units.h"
#include "types/convert.h"

namespace wharf {
namespace {

/// Collects rows of text, and hands them on as typed columns, a batch at a time.
class Collector {
 public:
  Collector(std::span<const TargetColumn> columns, const ValueReader& read)
      : columns_(columns), read_(read) {
    Start();
  }

  void Add(std::span<const std::optional<std::string_view>> row) {
    for (size_t i = 0; i < texts_.size(); ++i) {
      const std::string_view text = row[i].value_or("");
      nulls_[i].push_back(static_cast<uint8_t>(!row[i]));
      texts_[i].bytes().Append(text);
      texts_[i].EndRow();
      bytes_ += text.size();
    }
    if (nulls_.front().size() == kBatchRows || bytes_ > kMiB) Flush();
  }

  void Flush() {
    ThrowIfStopRequested();
    std::vector<Column> values;
    Findings findings;
    for (size_t i = 0; i < texts_.size(); ++i) {
      Column text = texts_[i].Finish(Column());
      text.size = nulls_[i].size();
      text.nulls = nulls_[i].data();
      values.push_back(columns_[i].respells ? text : Convert(text, columns_[i].type, {}, findings));
    }
    read_(values, findings);
    Start();
  }

 private:
  static constexpr size_t kBatchRows = 1024;

  void Start() {
    texts_.clear();
    for (size_t i = 0; i < columns_.size(); ++i)
      texts_.emplace_back(FieldType::Of(Kind::kUntyped), kBatchRows, 16 * kBatchRows);
    nulls_.assign(columns_.size(), {});
    bytes_ = 0;
  }

  std::span<const TargetColumn> columns_;
  const ValueReader& read_;
  std::vector<TextBuilder> texts_;
  std::vector<std::vector<uint8_t>> nulls_;
  size_t bytes_ = 0;
};

}  // namespace

void ReadValues(Database& database, const std::string& rows, std::span<const TargetColumn> columns,
                const ValueReader& read) {
  Collector collector(columns, read);
  std::vector<std::string> texts;
  for (const TargetColumn& column : columns) texts.push_back(database.ExactText(column));
  database.Read(fmt::format("SELECT {} FROM {}", Join(texts, ", "), rows),
                [&](auto row) { collector.Add(row); });
  collector.Flush();
}

Digest ReadDigest(Database& database, const std::string& table,
                  std::span<const TargetColumn> columns) {
  Digest digest;
  // A value that does not read back is NULL, and so shows in the digest.
  ReadValues(database, table, columns,
             [&](auto values, const Findings&) { digest.Add(HashRows(values, columns)); });
  return digest;
}

}  // namespace wharf
