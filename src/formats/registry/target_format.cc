#include <filesystem>

#include "base/strings.h"
#include "formats/compression/compressed_format.h"
#include "formats/registry/detection.h"
#include "formats/registry/formats.h"

namespace wharf {
namespace {

using enum KnownFormat::Trait;

/// What wraps the whole file. The codecs of binary formats are their own business.
Compression ChooseCompression(const KnownFormat& format, std::string_view path,
                              const std::string& asked) {
  const Compression named = CompressionOfPath(path);
  if (!format.Has(kText)) {
    if (named == Compression::kNone) return named;
    throw Error(Code::kUsage, "{} files are compressed inside, so their names cannot end in {}",
                format.name, CompressionExtension(named))
        .Hint(format.Has(kBinary) ? "drop that ending; --compression chooses the codec"
                                  : "drop that ending");
  }
  if (asked.empty()) return named;
  const std::optional<Compression> chosen = CompressionNamed(asked);
  if (!chosen) {
    throw Error(Code::kUsage, "{} is not a compression of text", Quoted(asked))
        .Hint("give --compression gzip, zstd, bzip2, zip or none");
  }
  if (named != Compression::kNone && named != *chosen) {
    throw Error(Code::kUsage, "--compression {} does not go with the name {}", asked, path);
  }
  return *chosen;
}

ReadOptions ReadBack(const KnownFormat& format, const WriteOptions& written) {
  ReadOptions options = {.format = std::string(format.name),
                         .delimiter = written.delimiter,
                         .escape = written.escape,
                         .item_separator = written.item_separator,
                         .key_separator = written.key_separator,
                         .no_header = written.no_header,
                         .hive_table = written.hive_table};
  if (format.Has(kQuote) && !options.delimiter)
    options.delimiter = format.name == "tsv" ? '\t' : ',';
  if (format.Has(kRows)) {
    options.skip_lines = 0;
    options.keep_blank_rows = true;
  }
  return options;
}

}  // namespace

TargetFormat ChooseTargetFormat(std::string_view path, const WriteOptions& options,
                                std::string_view usual) {
  RefuseForeignName(path);
  std::string_view name = options.format.empty() ? FormatOfExtension(path) : options.format;
  if (name.empty()) name = usual;
  if (name.empty()) {
    throw Error(Code::kUsage, "the name {} does not show what kind of target it is", path)
        .Hint("end it in .csv, .csv.gz, .jsonl, .parquet, .xlsx or .db, or pass --to-format");
  }
  const KnownFormat& known = FormatNamed(name);
  RefuseForeignOptions(known, options);
  const Compression compression = ChooseCompression(known, path, options.compression);
  const std::string extension = fmt::format(".{}", known.name);

  TargetFormat target = {std::string(known.name),
                         extension + std::string(CompressionExtension(compression)),
                         {std::shared_ptr<void>(), &known.get()},
                         ReadBack(known, options)};
  if (compression != Compression::kNone) {
    const bool has_name = CompressionOfPath(path) != Compression::kNone;
    target.format =
        CompressedFormat(known.get(), compression, (has_name ? StemOf(path) : "data") + extension);
  }
  target.format->CheckOptions(options);
  return target;
}

std::string_view FormatOfExtension(std::string_view path) {
  const std::string extension = ExtensionOf(path);
  const bool is_database = extension == "db" || extension == "sqlite" || extension == "sqlite3";
  if (is_database && CompressionOfPath(path) == Compression::kNone) return "SQLite";
  const KnownFormat* format = FormatWithExtension(extension);
  return format == nullptr ? "" : format->name;
}

std::string StemOf(std::string_view path) { return std::filesystem::path(PlainName(path)).stem(); }

}  // namespace wharf
