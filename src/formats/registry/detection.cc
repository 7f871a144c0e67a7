#include "formats/registry/detection.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "base/strings.h"
#include "formats/compression/compression.h"
#include "formats/text/text_stream.h"

namespace wharf {
namespace {

using namespace std::string_view_literals;

constexpr auto kMagic = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"PAR1\x15", "parquet"},
    {"Obj\x01", "avro"},
    {"ARROW1\0"sv, "arrow"},
    {"\xFF\xFF\xFF\xFF", "arrow"},
    {"<?xml", "xml"},
});

/// A kind of file that is known only to be refused.
struct ForeignKind {
  std::string_view what;
  std::string_view extension;
  std::string_view magic;
  std::string_view remedy;
  size_t magic_offset = 0;
};

constexpr std::string_view kUnpack = "unpack it first; gzip, zstd, bzip2 and zip are supported";
constexpr std::string_view kResave = "use xlsx or CSV, without a password";

constexpr auto kForeignKinds = std::to_array<ForeignKind>({
    {"a legacy .xls or an encrypted workbook", "xls", "\xD0\xCF\x11\xE0\xA1\xB1", kResave},
    {"a binary .xlsb workbook", "xlsb", "", kResave},
    {"an OpenDocument file", "ods", "mimetypeapplication/vnd.oasis", kResave, 30},
    {"compressed with xz", "xz", "\xFD\x37zXZ\0"sv, kUnpack},
    {"compressed with lz4", "lz4", "\x04\x22\x4D\x18", kUnpack},
    {"compressed with lzop", "lzo", "\x89LZO\0"sv, kUnpack},
    {"compressed with Snappy", "snappy", "\xFF\x06\0\0sNaPpY"sv, kUnpack},
    {"compressed with Brotli", "br", "", kUnpack},
    {"compressed with zlib", "deflate", "", kUnpack},
    {"compressed with compress", "z", "\x1F\x9D", kUnpack},
    {"a 7z archive", "7z", "7z\xBC\xAF\x27\x1C", kUnpack},
    {"a RAR archive", "rar", "Rar!\x1A\x07", kUnpack},
    {"a tar archive", "tar", "ustar\0"sv, kUnpack, 257},
    {"a tar archive", "tgz", "ustar  \0"sv, kUnpack, 257},
    {"a Hadoop SequenceFile", "", "SEQ\x06", "have Hive write ORC, Parquet or text"},
    {"a Hive RCFile", "", "RCF\x01", "have Hive write ORC, Parquet or text"},
    {"an encrypted Parquet file", "", "PARE\x15", "decrypt it first"},
    {"a PDF document", "pdf", "%PDF-1.", "use the data that it was made from"},
    {"a SQLite database", "", "SQLite format 3\0"sv,
     "a database's name must end in .db or .sqlite"},
});

/// Its first three letters could begin a header, but ORC ends with them too.
bool IsOrc(const InputFile& file, std::string_view start) {
  if (!start.starts_with("ORC")) return false;
  if (start.contains('\0')) return true;
  const std::shared_ptr<Input> input = file.open();
  std::array<char, 5> end{};
  input->ReadAt(std::max<uint64_t>(input->Size(), end.size()) - end.size(), end);
  return std::string_view(end).starts_with("\x03ORC");
}

std::string_view AfterSpace(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
}

/// "[id],[name]" and "{id},{name}" are headers.
bool LooksLikeJson(std::string_view text) {
  if (!text.starts_with('{') && !text.starts_with('[')) return false;
  const std::string_view next = AfterSpace(text.substr(1));
  return next.empty() || (text.front() == '{' ? "\"}"sv : "{[]\""sv).contains(next.front());
}

bool LooksLikeXml(std::string_view text) {
  return text.starts_with("<?xml") || text.starts_with("<!") ||
         (text.starts_with('<') && (text.contains("</") || text.contains("/>")));
}

/// A key and its value, and later another.
bool LooksLikePairs(std::string_view line) {
  const auto starts_with_key = [](std::string_view text) {
    const auto* const end = std::ranges::find_if_not(
        text, [](char c) { return IsLetter(c) || IsDigit(c) || "_.-"sv.contains(c); });
    return end != text.begin() && end != text.end() && *end == '=';
  };
  return starts_with_key(line) &&
         std::ranges::any_of(Split(line, ' ') | std::views::drop(1), starts_with_key);
}

/// Such as 000000_0 and 000012_0_copy_1.
bool IsHiveName(std::string_view name) {
  return IsPartName(name) && IsDigit(name.front()) && !name.contains('.');
}

std::string_view FormatOfText(const InputFile& file, const std::string& encoding) {
  Buffer decoded;
  TextStream(file.open(), encoding).Read(8 * kTellingBytes, decoded);
  const std::string_view text = AfterSpace(decoded.view());
  const std::string_view line = text.substr(0, text.find('\n'));
  if (line.contains('\x01')) return "hive";
  if (LooksLikeJson(text)) return "json";
  if (LooksLikeXml(text)) return "xml";
  if (LooksLikePairs(line)) return "kv";
  const bool has_one_column = line.find_first_of(",;|\t") == std::string_view::npos;
  return has_one_column && IsHiveName(PlainName(file.name)) ? "hive" : "csv";
}

}  // namespace

std::string_view PlainName(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  return CompressionOfPath(name) == Compression::kNone ? name : name.substr(0, name.rfind('.'));
}

std::string ExtensionOf(std::string_view path) {
  const std::string_view name = PlainName(path);
  const size_t point = name.rfind('.');
  return point == std::string_view::npos ? "" : LowerAscii(name.substr(point + 1));
}

bool IsPartName(std::string_view path) {
  const std::string_view name = PlainName(path);
  return name.starts_with("part-") ||
         (name.size() >= 8 && std::ranges::all_of(name.substr(0, 6), IsDigit) && name[6] == '_' &&
          IsDigit(name[7]));
}

void RefuseForeignKind(const std::string& name, std::string_view start) {
  const std::string extension = ExtensionOf(name);
  for (const ForeignKind& kind : kForeignKinds) {
    const bool has_magic =
        !kind.magic.empty() &&
        start.substr(std::min(kind.magic_offset, start.size())).starts_with(kind.magic);
    // Many programs give the name .xls to delimited text.
    const bool has_name = !extension.empty() && extension == kind.extension &&
                          (extension != "xls" || start.contains("</"));
    if (has_magic || has_name) {
      throw Error(Code::kInvalidData, "is {}, which is not supported", kind.what)
          .At({name})
          .Hint(std::string(kind.remedy));
    }
  }
}

const KnownFormat* FormatOfMagic(const InputFile& file, std::string_view start) {
  for (const auto& [magic, name] : kMagic) {
    if (start.starts_with(magic)) return &FormatNamed(name);
  }
  if (IsOrc(file, start)) return &FormatNamed("orc");
  RefuseForeignKind(file.name, start);
  return nullptr;
}

const KnownFormat& DetectFormat(const InputFile& file, std::string_view start,
                                const std::string& encoding) {
  if (const KnownFormat* format = FormatOfMagic(file, start)) return *format;
  const std::string extension = ExtensionOf(file.name);
  const KnownFormat* named = extension == "txt" ? nullptr : FormatWithExtension(extension);
  return named != nullptr ? *named : FormatNamed(FormatOfText(file, encoding));
}

void RefuseForeignName(std::string_view path) {
  const std::string extension = ExtensionOf(path);
  for (const ForeignKind& kind : kForeignKinds) {
    if (!extension.empty() && extension == kind.extension) {
      throw Error(Code::kUsage, "a file that ends in .{} cannot be written", extension)
          .Hint("workbooks are .xlsx, and text is compressed as .gz, .zst, .bz2 or .zip");
    }
  }
}

}  // namespace wharf
