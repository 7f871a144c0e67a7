#include "formats/registry/known_formats.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "base/arrow_module.h"
#include "base/strings.h"
#include "formats/avro/avro_format.h"
#include "formats/csv/csv_format.h"
#include "formats/hive_text/hive_text_format.h"
#include "formats/json/json_format.h"
#include "formats/key_value/key_value_format.h"
#include "formats/sqoop_text/sqoop_text_format.h"
#include "formats/xlsx/xlsx_format.h"
#include "formats/xml/xml_format.h"

namespace wharf {
namespace {

using enum KnownFormat::Trait;

const Format& FromArrowModule(const char* entry_point) {
  return *ArrowModuleFunction<const Format*()>(entry_point)();
}

template <char kUsualDelimiter>
const Format& Delimited() {
  static const CsvFormat kFormat(kUsualDelimiter);
  return kFormat;
}

const Format& Parquet() {
  static const Format& format = FromArrowModule("WharfParquetFormat");
  return format;
}

const Format& Orc() { return FromArrowModule("WharfOrcFormat"); }
const Format& Ipc() { return FromArrowModule("WharfIpcFormat"); }
const Format& IpcStream() { return FromArrowModule("WharfIpcStreamFormat"); }

constexpr uint16_t kDelimitedText = kText | kRows | kDelimiter | kEscape;

constexpr auto kFormats = std::to_array<KnownFormat>({
    {"csv", "csv txt", Delimited<','>, kDelimitedText | kQuote | kFormulas},
    {"tsv", "tsv tab", Delimited<'\t'>, kDelimitedText | kQuote | kFormulas},
    {"hive", "hive hive-text hivetext textfile", HiveTextFormat,
     kDelimitedText | kCollections | kKeys | kBesideBinary},
    {"sqoop", "sqoop", SqoopTextFormat,
     kDelimitedText | kQuote | kReadOnly | kSqoop | kBesideBinary},
    {"json", "json", JsonFormat, kText | kRecordPath},
    {"jsonl", "jsonl ndjson jsonlines json-lines", JsonLinesFormat, kText | kRecordPath},
    {"xml", "xml", XmlFormat, kText | kReadOnly | kRecordPath},
    {"kv", "kv logfmt key-value keyvalue", KeyValueFormat,
     kText | kReadOnly | kDelimiter | kQuote | kKeys},
    {"parquet", "parquet parq pq", Parquet, kBinary},
    {"orc", "orc", Orc, kBinary},
    {"avro", "avro", AvroFormat, kBinary},
    {"arrow", "arrow feather ipc", Ipc, kBinary},
    {"arrows", "arrows", IpcStream, kBinary},
    {"xlsx", "xlsx xlsm excel", XlsxFormat, kRows | kSheets | kFormulas},
});

struct OptionUse {
  std::string_view name;
  bool is_given;
  bool applies;
};

void RefuseAny(const KnownFormat& format, std::initializer_list<OptionUse> uses,
               const std::string& file, std::string_view hint) {
  for (const auto& [name, is_given, applies] : uses) {
    if (is_given && !applies) {
      throw Error(Code::kUsage, "--{} does not apply to {} files", name, format.name)
          .At({file})
          .Hint(std::string(hint));
    }
  }
}

}  // namespace

const KnownFormat* FormatWithExtension(std::string_view extension) {
  for (const KnownFormat& format : kFormats) {
    for (const auto known : std::views::split(format.extensions, ' ')) {
      if (std::string_view(known) == extension) return &format;
    }
  }
  return nullptr;
}

const KnownFormat& FormatNamed(std::string_view name) {
  if (const KnownFormat* format = FormatWithExtension(LowerAscii(name))) return *format;
  std::vector<std::string> names;
  names.reserve(kFormats.size());
  for (const KnownFormat& format : kFormats) names.emplace_back(format.name);
  throw Error(Code::kUsage, "the format {} is not supported", Quoted(name))
      .Hint("the formats are " + Join(names, ", "));
}

void RefuseForeignOptions(const KnownFormat& format, const ReadOptions& options,
                          const std::string& file) {
  const bool has_rows = format.Has(kRows);
  // Hive text has no quotes, so "none" is true of it.
  const bool quote_applies = format.Has(kQuote) || (!options.quote && format.Has(kDelimiter));
  RefuseAny(format,
            {{"delimiter", options.delimiter.has_value(), format.Has(kDelimiter)},
             {"quote", options.quote != ReadOptions().quote, quote_applies},
             {"escape", options.escape.has_value(), format.Has(kEscape)},
             {"item-separator", options.item_separator.has_value(), format.Has(kCollections)},
             {"key-separator", options.key_separator.has_value(), format.Has(kKeys)},
             {"no-header", options.no_header, has_rows},
             {"skip-lines", options.skip_lines.has_value(), !format.Has(kBinary)},
             {"skip-footer", options.skip_footer.has_value(), has_rows},
             {"keep-blank-rows", options.keep_blank_rows, has_rows},
             {"trim", options.trim, !format.Has(kBinary | kSqoop)},
             {"null", !options.null_markers.empty(), !format.Has(kBinary | kSqoop)},
             {"null-string", options.null_string.has_value(), format.Has(kSqoop)},
             {"null-non-string", options.null_non_string.has_value(), format.Has(kSqoop)},
             {"encoding", !options.encoding.empty(), format.Has(kText)},
             {"sheet", !options.sheet.empty(), format.Has(kSheets)},
             {"record-path", !options.record_path.empty(), format.Has(kRecordPath)},
             {"binary-as-string", options.binary_as_string, format.Has(kBinary)}},
            file, "leave it out, or pass --format if this is another kind of file");
}

void RefuseForeignOptions(const KnownFormat& format, const WriteOptions& options) {
  if (format.Has(kReadOnly)) {
    throw Error(Code::kUsage, "{} files can be read, but not written", format.name)
        .Hint("write json or jsonl instead");
  }
  const bool compresses = !options.compression.empty() && options.compression != "none";
  RefuseAny(format,
            {{"to-delimiter", options.delimiter.has_value(), format.Has(kDelimiter)},
             {"to-escape", options.escape.has_value(), format.Has(kCollections)},
             {"to-no-header", options.no_header, format.Has(kRows)},
             {"spreadsheet-safe", options.spreadsheet_safe, format.Has(kFormulas)},
             {"compression", compresses, format.Has(kText | kBinary)}},
            "", "leave it out, or choose another format with --to-format");
}

}  // namespace wharf
