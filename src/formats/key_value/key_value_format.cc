#include "formats/key_value/key_value_format.h"

#include "base/strings.h"
#include "formats/key_value/pairs.h"
#include "formats/records/record_parser.h"
#include "formats/records/record_tree.h"
#include "formats/records/text_window.h"

namespace wharf {
namespace {

using key_value::PairReader;
using records::RecordBlock;

MalformedRecord Describe(const PairReader& reader, std::string_view line, uint64_t number) {
  MalformedRecord record = {.line = number, .text = std::string(line)};
  if (reader.fault() == PairReader::Fault::kNoSeparator) {
    record.reason = fmt::format("has {} without {} and a value", Quoted(reader.key()),
                                Quoted(std::string(1, reader.separator())));
    record.hint =
        "a value that holds the delimiter needs quotes; check --delimiter and --key-separator";
  } else {
    record.reason = reader.fault() == PairReader::Fault::kUnclosedQuote
                        ? "has a quote that is not closed"
                        : "has text after a closing quote";
    record.hint =
        "a quote inside quotes needs a backslash; if quotes are plain text here, pass --quote none";
  }
  return record;
}

RecordBlock ParseLines(const records::TextBlock& lines, char delimiter,
                       const ReadOptions& options) {
  RecordBlock block = {.text = Buffer(2 * lines.text.size()), .source_bytes = lines.source_bytes};
  PairReader reader(delimiter, options);
  records::RecordTree tree(options);
  const auto parse = [&](std::string_view line, uint64_t number) {
    reader.Start(line);
    tree.Open("");
    while (const std::optional<PairReader::Pair> pair = reader.Next()) {
      tree.Open(pair->key);
      if (!pair->is_quoted) tree.MarkNil();
      tree.AddText(pair->value);
      tree.Close();
    }
    tree.Close();
    if (reader.fault() == PairReader::Fault::kNone) return tree.MoveTo(block, number);
    if (reader.fault() == PairReader::Fault::kUnclosedQuote &&
        line.end() == lines.text.view().end())
      throw records::CutOff({lines.start.source, number});
    block.malformed.push_back(Describe(reader, line, number));
    tree.Clear();
  };
  block.blank_rows = lines.ForEachLine([&](std::string_view line, uint64_t number) {
    // A carriage return ends a record too.
    for (std::string_view rest = line; !rest.empty();) {
      const std::string_view record = rest.substr(0, rest.find('\r'));
      rest.remove_prefix(std::min(record.size() + 1, rest.size()));
      if (!Trim(record).empty()) parse(record, number);
    }
  });
  return block;
}

class PairStream : public records::RecordStream {
 public:
  PairStream(const InputFile& file, const ReadOptions& options, char delimiter, size_t block_bytes,
             const Stretch& stretch)
      : window_(file, options, block_bytes, stretch), options_(options), delimiter_(delimiter) {}

  records::PendingBlock Next() override {
    std::optional<records::TextBlock> taken = window_.TakeLines();
    if (!taken) return nullptr;
    return [lines = std::move(*taken), delimiter = delimiter_, options = options_] {
      return ParseLines(lines, delimiter, options);
    };
  }

  std::optional<Bookmark> Tell() const override { return window_.Tell(); }

 private:
  records::TextWindow window_;
  ReadOptions options_;
  char delimiter_;
};

char DelimiterOf(const InputFile& file, const ReadOptions& options) {
  if (options.delimiter == options.key_separator.value_or('=')) {
    throw Error(Code::kUsage, "--delimiter and --key-separator must differ");
  }
  if (options.delimiter) return *options.delimiter;
  records::TextWindow window(file, options, 64 * kKiB);
  window.Extend();
  return key_value::FindDelimiter(window.text(), options);
}

class KeyValue : public records::ReadOnlyFormat {
 public:
  KeyValue() : ReadOnlyFormat("key/value text") {}

  std::unique_ptr<FileReader> Open(InputFile file, const ReadOptions& options) const override {
    const auto open = [file, options, delimiter = DelimiterOf(file, options)](
                          size_t block_bytes, const Stretch& stretch) {
      return std::make_unique<PairStream>(file, options, delimiter, block_bytes, stretch);
    };
    return records::OpenRecords(
        {file.name, {.kind = Kind::kUntyped, .notation = Notation::kLoose}, open}, options);
  }
};

}  // namespace

const Format& KeyValueFormat() {
  static const KeyValue kFormat;
  return kFormat;
}

}  // namespace wharf
