#include "formats/registry/formats.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/arrow_module.h"
#include "base/strings.h"
#include "formats/avro/avro_format.h"
#include "formats/csv/csv_format.h"
#include "formats/hive_text/hive_text_format.h"
#include "formats/json/json_format.h"
#include "formats/key_value/key_value_format.h"
#include "formats/xlsx/xlsx_format.h"
#include "formats/xml/xml_format.h"

namespace wharf {
namespace {

using namespace std::string_view_literals;

const Format& FromArrowModule(const char* entry_point) {
  return *ArrowModuleFunction<const Format*()>(entry_point)();
}

template <char kDelimiter>
const Format& Delimited() {
  static const CsvFormat kFormat(kDelimiter);
  return kFormat;
}

const Format& Parquet() {
  static const Format& format = FromArrowModule("WharfParquetFormat");
  return format;
}

const Format& Orc() { return FromArrowModule("WharfOrcFormat"); }
const Format& Ipc() { return FromArrowModule("WharfIpcFormat"); }

struct KnownFormat {
  std::string_view name;
  std::string_view extensions;
  std::string_view magic;
  /// Null for a kind of file that is recognized only to be refused.
  const Format& (*get)();
};

constexpr auto kFormats = std::to_array<KnownFormat>({
    {"csv", ".csv .txt", "", Delimited<','>},
    {"tsv", ".tsv .tab", "", Delimited<'\t'>},
    {"parquet", ".parquet .parq .pq", "PAR1\x15", Parquet},
    {"hive", ".hive", "", HiveTextFormat},
    {"json", ".json", "", JsonFormat},
    {"jsonl", ".jsonl .ndjson", "", JsonLinesFormat},
    {"xml", ".xml", "<?xml", XmlFormat},
    {"kv", ".kv .logfmt", "", KeyValueFormat},
    {"orc", ".orc", "", Orc},
    {"avro", ".avro", "Obj\x01", AvroFormat},
    {"arrow", ".arrow .arrows .feather .ipc", "ARROW1\0"sv, Ipc},
    {"xlsx", ".xlsx", "", XlsxFormat},
    {"zip", ".zip", "PK\x03\x04", nullptr},
    {"gzip", ".gz", "\x1F\x8B", nullptr},
    {"zstd", ".zst", "\x28\xB5\x2F\xFD", nullptr},
    {"bzip2", ".bz2", "", nullptr},
    {"SQLite", ".db .sqlite .sqlite3", "SQLite format 3", nullptr},
});

constexpr std::string_view kChoices = "the formats are csv, tsv and parquet";

const KnownFormat* ByExtension(std::string_view path) {
  const std::string extension = LowerAscii(std::filesystem::path(path).extension().native());
  for (const KnownFormat& format : kFormats) {
    if (std::ranges::contains(Split(format.extensions, ' '), extension)) return &format;
  }
  return nullptr;
}

const Format& FormatNamed(std::string_view name) {
  for (const KnownFormat& format : kFormats) {
    if (format.get != nullptr && EqualsIgnoringAsciiCase(format.name, name)) return format.get();
  }
  throw Error(Code::kUsage, "the format {} is not supported", Quoted(name))
      .Hint(std::string(kChoices));
}

std::string_view DetectFormat(const InputFile& file) {
  std::array<char, 16> bytes{};
  const std::string_view start(bytes.data(), file.open()->ReadAt(0, bytes));
  const KnownFormat* found = ByExtension(file.name);
  for (const KnownFormat& format : kFormats) {
    const bool outranks_extension = found == nullptr || found->get != nullptr;
    if (outranks_extension && !format.magic.empty() && start.starts_with(format.magic))
      found = &format;
  }
  if (found == nullptr) return "csv";
  if (found->get == nullptr) {
    throw Error(Code::kInvalidData, "{} files cannot be read", found->name)
        .At({file.name})
        .Hint(fmt::format("{}; --format overrides what a file looks like", kChoices));
  }
  return found->name;
}

}  // namespace

std::vector<OpenedFile> OpenDataFiles(const InputFile& file, const ReadOptions& options) {
  const std::string format(options.format.empty() ? DetectFormat(file) : options.format);
  std::vector<OpenedFile> files;
  if (auto reader = FormatNamed(format).Open(file, options))
    files.push_back({file.name, format, std::move(reader)});
  return files;
}

TargetFormat ChooseTargetFormat(std::string_view path, const WriteOptions& options,
                                std::string_view usual) {
  std::string_view name = options.format.empty() ? FormatOfExtension(path) : options.format;
  if (name.empty()) name = usual;
  if (name.empty()) {
    throw Error(Code::kUsage, "the name {} does not show what kind of target it is", path)
        .Hint("end it in .csv, .tsv, .parquet or .db, or pass --to-format");
  }
  const Format& format = FormatNamed(name);
  format.CheckOptions(options);
  const std::string lower = LowerAscii(name);
  return {
      lower,
      "." + lower,
      {std::shared_ptr<void>(), &format},
      {.format = lower, .delimiter = options.delimiter, .skip_lines = 0, .keep_blank_rows = true}};
}

std::string_view FormatOfExtension(std::string_view path) {
  const KnownFormat* format = ByExtension(path);
  return format == nullptr ? "" : format->name;
}

std::string StemOf(std::string_view path) { return std::filesystem::path(path).stem(); }

}  // namespace wharf
