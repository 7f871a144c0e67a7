#include "connectors/sql/digest.h"

#include "base/cancel.h"
#include "base/strings.h"
#include "types/convert.h"
#include "types/render.h"

namespace wharf {
namespace {

/// 1.50 and 1.5 are one number, and so are -0.0 and 0.
std::string_view BareNumber(std::string_view text) {
  if (text.contains('.') && !text.contains('e')) {
    text = text.substr(0, text.find_last_not_of('0') + 1);
    if (text.ends_with('.')) text.remove_suffix(1);
  }
  return text == "-0" ? "0" : text;
}

/// Collects rows of text, and adds them to a digest a batch at a time.
class Collector {
 public:
  explicit Collector(std::span<const TargetColumn> columns) : columns_(columns) { Start(); }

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

  Digest Finish() {
    Flush();
    return digest_;
  }

 private:
  static constexpr size_t kBatchRows = 1024;

  void Start() {
    texts_.clear();
    for (size_t i = 0; i < columns_.size(); ++i)
      texts_.emplace_back(FieldType::Of(Kind::kUntyped), kBatchRows, 0);
    nulls_.assign(columns_.size(), {});
    bytes_ = 0;
  }

  void Flush() {
    ThrowIfStopRequested();
    std::vector<Column> values;
    for (size_t i = 0; i < texts_.size(); ++i) {
      Column text = texts_[i].Finish(Column());
      text.size = nulls_[i].size();
      text.nulls = nulls_[i].data();
      // A value that does not read back becomes NULL, and so shows in the digest.
      Findings ignored;
      values.push_back(columns_[i].respells ? text : Convert(text, columns_[i].type, {}, ignored));
    }
    digest_.Add(HashRows(values, columns_));
    Start();
  }

  std::span<const TargetColumn> columns_;
  std::vector<TextBuilder> texts_;
  std::vector<std::vector<uint8_t>> nulls_;
  size_t bytes_ = 0;
  Digest digest_;
};

}  // namespace

void Digest::Add(std::span<const uint64_t> hashes) {
  rows += hashes.size();
  for (const uint64_t hash : hashes) sum += hash;
}

std::vector<uint64_t> HashRows(std::span<const Column> values,
                               std::span<const TargetColumn> columns) {
  std::vector<uint64_t> hashes(columns.empty() ? 0 : values.front().size);
  for (size_t i = 0; i < columns.size(); ++i) {
    const Column text = Render(values[i]);
    for (size_t row = 0; row < hashes.size(); ++row) {
      uint64_t hash = text.IsNull(row) ? 1 : 2;
      if (!text.IsNull(row) && !columns[i].respells) {
        hash = std::hash<std::string_view>()(columns[i].type.IsNumber() ? BareNumber(text.Text(row))
                                                                        : text.Text(row));
      }
      const uint64_t mixed = (hashes[row] ^ hash) * 0x9E3779B97F4A7C15;
      hashes[row] = mixed ^ mixed >> 29;
    }
  }
  return hashes;
}

Digest ReadDigest(Database& database, const std::string& table,
                  std::span<const TargetColumn> columns) {
  Collector collector(columns);
  std::vector<std::string> texts;
  for (const TargetColumn& column : columns) texts.push_back(database.ExactText(column));
  database.Read(fmt::format("SELECT {} FROM {}", Join(texts, ", "), table),
                [&](auto row) { collector.Add(row); });
  return collector.Finish();
}

void RequireSameRows(const Digest& sent, const Digest& found) {
  if (sent == found) return;
  throw Error(Code::kMismatch, "--verify: {}",
              sent.rows == found.rows
                  ? "the values read back differ from those sent"
                  : fmt::format("{} were sent, and {} read back", Counted(sent.rows, "row"),
                                static_cast<int64_t>(found.rows)))
      .Hint("look for a trigger or rule that changes rows");
}

}  // namespace wharf
