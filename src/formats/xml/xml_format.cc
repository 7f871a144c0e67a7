#include "formats/xml/xml_format.h"

#include <algorithm>
#include <array>

#include "base/cancel.h"
#include "base/strings.h"
#include "formats/records/record_parser.h"
#include "formats/records/record_tree.h"
#include "formats/text/text_stream.h"
#include "formats/xml/record_path.h"

namespace wharf {
namespace {

constexpr std::string_view kSchemaInstance = "http://www.w3.org/2001/XMLSchema-instance";

/// Empty for UTF-8. A declaration that can be read as ASCII is not in UTF-16, whatever it says.
std::string DeclaredEncoding(Input& input) {
  std::array<char, 256> bytes{};
  std::string_view text(bytes.data(), input.ReadAt(0, bytes));
  text = text.substr(0, text.find("?>"));
  const size_t quote = text.find_first_of("\"'", text.find("encoding"));
  if (!text.contains("<?xml") || quote == std::string_view::npos) return "";
  const std::string name =
      LowerAscii(text.substr(quote + 1, text.find(text[quote], quote + 1) - quote - 1));
  return name.starts_with("utf") ? "" : name;
}

/// Whether the attribute says how to read the file, and is no part of the data.
bool IsDirective(const xml::Attribute& attribute) {
  const xml::Name& name = attribute.name;
  if (name.prefix == "xml") return name.local == "space";
  if (name.space != kSchemaInstance) return false;
  return name.local != "type" || attribute.value.starts_with("xs:") ||
         attribute.value.starts_with("xsd:");
}

class XmlStream : public records::RecordStream, xml::Handler {
 public:
  XmlStream(const InputFile& file, const ReadOptions& options, size_t block_bytes)
      : XmlStream(file.name, file.open(), options, block_bytes) {}

  records::PendingBlock Next() override {
    constexpr size_t kPiece = 64 * kKiB;
    while (has_more_ && block_.text.size() < block_bytes_) {
      ThrowIfStopRequested();
      piece_.Resize(0);
      has_more_ = stream_.Read(kPiece, piece_);
      std::string_view text = piece_.view();
      // Space before the declaration is against the rules, but common and harmless.
      if (!has_begun_) text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
      has_begun_ |= !text.empty();
      if (!has_begun_) continue;
      parser_.Feed(text, !has_more_);
      if (!has_more_) path_.RequireFound(parser_.place().source);
    }
    if (block_.records.empty()) return nullptr;
    block_.source_bytes = stream_.position() - std::exchange(reported_bytes_, stream_.position());
    return [block = std::exchange(block_, {})] mutable { return std::move(block); };
  }

  std::vector<std::string> Notes() const override {
    if (has_path_ || record_names_.empty() || (record_names_.size() == 1 && record_count_ > 1))
      return {};
    return {
        fmt::format("took the root's children, {}, as rows; --record-path chooses other elements",
                    QuotedList(record_names_))};
  }

 private:
  XmlStream(const std::string& name, const std::shared_ptr<Input>& input,
            const ReadOptions& options, size_t block_bytes)
      : stream_(input, options.encoding.empty() ? DeclaredEncoding(*input) : options.encoding),
        parser_(name, *this),
        path_(options.record_path),
        has_path_(!options.record_path.empty()),
        tree_(options),
        block_bytes_(block_bytes) {}

  /// A prefix is kept only where it sets a name apart from those of the record's own namespace.
  std::string_view Shown(const xml::Name& name) {
    if (name.prefix.empty() || name.space == record_space_) return name.local;
    return shown_.assign(name.prefix).append(":").append(name.local);
  }

  void StartRecord(const xml::Name& name) {
    record_space_ = name.space;
    record_line_ = parser_.place().line;
    ++record_count_;
    if (record_names_.size() < 5 && !std::ranges::contains(record_names_, name.local))
      record_names_.emplace_back(name.local);
  }

  void Start(const xml::Name& name, std::span<const xml::Attribute> attributes) override {
    if (std::max(tree_.depth(), path_.depth()) > kMaxNesting)
      throw records::TooDeep(parser_.place());
    if (tree_.depth() == 0) {
      if (!path_.Enter(name)) return;
      StartRecord(name);
    }
    tree_.Open(Shown(name));
    for (const xml::Attribute& attribute : attributes) {
      if (!IsDirective(attribute)) {
        tree_.AddAttribute(Shown(attribute.name), attribute.value);
      } else if (attribute.name.local == "nil" &&
                 (attribute.value == "true" || attribute.value == "1")) {
        tree_.MarkNil();
      }
    }
    RefuseLongRecord();
  }

  void Text(std::string_view text) override {
    if (tree_.depth() == 0) return;
    tree_.AddText(text);
    RefuseLongRecord();
  }

  void End() override {
    if (tree_.depth() == 0) return path_.Leave();
    tree_.Close();
    if (tree_.depth() == 0) tree_.MoveTo(block_, record_line_);
  }

  void RefuseLongRecord() const {
    if (tree_.bytes() > records::kMaxRecordBytes)
      throw records::TooLong({parser_.place().source, record_line_});
  }

  TextStream stream_;
  xml::Parser parser_;
  xml::RecordPath path_;
  bool has_path_;
  records::RecordTree tree_;
  size_t block_bytes_;
  Buffer piece_;
  records::RecordBlock block_;
  bool has_begun_ = false;
  bool has_more_ = true;
  uint64_t reported_bytes_ = 0;
  std::string record_space_;
  uint64_t record_line_ = 0;
  uint64_t record_count_ = 0;
  std::vector<std::string> record_names_;
  std::string shown_;
};

class Xml : public records::ReadOnlyFormat {
 public:
  Xml() : ReadOnlyFormat("XML") {}

  std::unique_ptr<FileReader> Open(InputFile file, const ReadOptions& options) const override {
    const auto open = [file, options](size_t block_bytes, const Stretch& /*whole*/) {
      return std::make_unique<XmlStream>(file, options, block_bytes);
    };
    // An empty element is an empty text, and the only way to write a missing number.
    const FieldType type = {
        .kind = Kind::kUntyped, .empty_is_missing = true, .notation = Notation::kLoose};
    return records::OpenRecords({file.name, type, open}, options);
  }
};

}  // namespace

const Format& XmlFormat() {
  static const Xml kFormat;
  return kFormat;
}

}  // namespace wharf
