#include "formats/sqoop_text/sqoop_text_format.h"

#include "base/strings.h"
#include "formats/csv/csv_reader.h"
#include "formats/csv/verbatim_fields.h"
#include "formats/records/record_stream.h"
#include "types/kernel.h"

namespace wharf {
namespace {

constexpr Problem kNotHex{"has bytes that are not written as pairs of hexadecimal digits",
                          "Sqoop writes them as in 00 ff 1a"};

Column DecodeBytes(const Column& text, Findings& findings) {
  return MapText(
      text, FieldType::Of(Kind::kBinary), findings, [&](size_t row, Buffer& out) -> const Problem* {
        std::string_view digits = Trim(text.Text(row));
        for (; !digits.empty(); digits = Trim(digits.substr(2))) {
          if (digits.size() < 2 || HexValue(digits[0]) < 0 || HexValue(digits[1]) < 0)
            return &kNotHex;
          const char byte = static_cast<char>(HexValue(digits[0]) * 16 + HexValue(digits[1]));
          out.Append(std::string_view(&byte, 1));
        }
        return nullptr;
      });
}

void MarkNulls(std::string_view marker, Column& text) {
  const char* const bytes = text.Values<char>();
  const uint32_t* const begins = text.begins;
  const uint32_t* const ends = text.ends;
  uint8_t* nulls = nullptr;
  for (size_t row = 0, rows = text.size; row < rows; ++row) {
    // Without a branch on the length alone, which values such as "true" would make hard to predict.
    const int is_alike = static_cast<int>(ends[row] - begins[row] == marker.size()) &
                         static_cast<int>(marker.empty() || bytes[begins[row]] == marker.front());
    if (is_alike == 0 || text.Text(row) != marker) continue;
    if (nulls == nullptr) nulls = text.CopyNulls();
    nulls[row] = 1;
  }
}

class Decoder {
 public:
  explicit Decoder(const ReadOptions& options)
      : quote_(options.quote),
        escape_(options.escape),
        null_string_(options.null_string.value_or("null")),
        null_non_string_(options.null_non_string.value_or("null")) {}

  /// `kind` is that of the column that the text is bound for; kNull if that is not known yet.
  Column Decode(const Column& written, Kind kind, Findings& findings) const {
    Column text = WithNulls(written, kind);
    if (NeedsUnescaping(text)) text = WithNulls(Unescape(text), kind);
    return kind == Kind::kBinary ? DecodeBytes(text, findings) : text;
  }

 private:
  Column WithNulls(Column text, Kind kind) const {
    const bool may_be_text = kind == Kind::kNull || (kind >= Kind::kString && kind <= Kind::kJson);
    if (may_be_text) MarkNulls(null_string_, text);
    if (kind != Kind::kString) MarkNulls(null_non_string_, text);
    // Of all types but text and bytes, an empty field is NULL by `empty_is_missing`.
    if (kind == Kind::kBinary) MarkNulls("", text);
    return text;
  }

  bool NeedsUnescaping(const Column& text) const {
    if (!quote_ && !escape_) return false;
    const char first = quote_ ? *quote_ : escape_.value_or('\0');
    for (size_t row = 0; row < text.size; ++row) {
      const std::string_view value = text.Text(row);
      if (!text.IsNull(row) &&
          FindAny(value.data(), value.size(), first, escape_.value_or(first)) < value.size())
        return true;
    }
    return false;
  }

  Column Unescape(const Column& text) const {
    Findings none;
    return MapText(text, text.type, none, [&](size_t row, Buffer& out) {
      const std::string_view value = text.Text(row);
      const bool is_quoted = text.Values<char>()[text.ends[row]] == quote_;
      char* end = out.Room(value.size());
      for (size_t i = 0; i < value.size(); ++i) {
        if ((value[i] == escape_ || (is_quoted && value[i] == quote_)) && i + 1 < value.size()) ++i;
        *end++ = value[i];
      }
      out.EndAt(end);
      return nullptr;
    });
  }

  std::optional<char> quote_;
  std::optional<char> escape_;
  std::string null_string_;
  std::string null_non_string_;
};

class SqoopText : public records::ReadOnlyFormat {
 public:
  SqoopText() : ReadOnlyFormat("Sqoop's text") {}

  std::unique_ptr<FileReader> Open(InputFile file, const ReadOptions& given) const override {
    ReadOptions options = given;
    options.no_header = true;
    csv::Layout layout = csv::FindVerbatimLayout(file, options,
                                                 {.delimiter = options.delimiter.value_or(','),
                                                  .quote = options.quote,
                                                  .escape = options.escape});
    auto decode = [decoder = Decoder(options), schema = layout.schema](Batch& batch,
                                                                       const ScanOptions& scan) {
      csv::DecodeFields(
          schema, batch, [&](size_t index, const Column& written, Findings& findings) {
            return decoder.Decode(written,
                                  scan.bound_for.empty() ? Kind::kNull : scan.bound_for[index].kind,
                                  findings);
          });
    };
    return csv::MakeReader(std::move(file), options, std::move(layout), std::move(decode));
  }
};

}  // namespace

const Format& SqoopTextFormat() {
  static const SqoopText kFormat;
  return kFormat;
}

}  // namespace wharf
