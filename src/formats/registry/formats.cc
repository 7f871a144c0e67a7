#include "formats/registry/formats.h"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/strings.h"
#include "formats/csv/csv_format.h"

namespace wharf {
namespace {

using namespace std::string_view_literals;

const Format& FromArrowModule(const char* entry_point) {
  void* module = dlopen("libwharf-arrow.so", RTLD_LAZY);
  void* entry = module == nullptr ? nullptr : dlsym(module, entry_point);
  if (entry == nullptr) {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc keeps one message for each thread.
    throw Error(Code::kInternal, "this installation is incomplete: {}", dlerror());
  }
  return *reinterpret_cast<const Format* (*)()>(entry)();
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
    {"JSON", ".json .jsonl .ndjson", "", nullptr},
    {"XML", ".xml", "<?xml", nullptr},
    {"ORC", ".orc", "", nullptr},
    {"Avro", ".avro", "Obj\x01", nullptr},
    {"Arrow", ".arrow .feather", "ARROW1\0"sv, nullptr},
    {"Excel", ".xlsx .xls", "", nullptr},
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

}  // namespace

const Format& FormatNamed(std::string_view name) {
  for (const KnownFormat& format : kFormats) {
    if (format.get != nullptr && EqualsIgnoringAsciiCase(format.name, name)) return format.get();
  }
  throw Error(Code::kUsage, "the format {} is not supported", Quoted(name))
      .Hint(std::string(kChoices));
}

std::string_view FormatOfExtension(std::string_view path) {
  const KnownFormat* format = ByExtension(path);
  return format == nullptr ? "" : format->name;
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

}  // namespace wharf
