#include "connectors/hive/file_format.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/error.h"
#include "base/strings.h"
#include "connectors/hive/sql_text.h"
#include "formats/hive_text/syntax.h"

namespace wharf::hive {
namespace {

struct KnownFormat {
  /// As `WriteOptions::format`.
  std::string_view name;
  std::string_view stored_as;
  std::string_view serde;
  std::string_view input_format;
};

constexpr auto kFormats = std::to_array<KnownFormat>({
    {"hive", "TEXTFILE", "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe",
     "org.apache.hadoop.mapred.TextInputFormat"},
    {"orc", "ORC", "org.apache.hadoop.hive.ql.io.orc.OrcSerde",
     "org.apache.hadoop.hive.ql.io.orc.OrcInputFormat"},
    {"parquet", "PARQUET", "org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe",
     "org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat"},
    {"avro", "AVRO", "org.apache.hadoop.hive.serde2.avro.AvroSerDe",
     "org.apache.hadoop.hive.ql.io.avro.AvroContainerInputFormat"},
});

/// Each changes how files are read, unless it has the value beside it.
constexpr auto kForeignProperties = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"avro.schema.literal", ""},
    {"avro.schema.url", ""},
    {"line.delim", "\n"},
    {"orc.force.positional.evolution", "false"},
    {"parquet.column.index.access", "false"},
    {"serialization.encoding", "UTF-8"},
    {"serialization.last.column.takes.rest", "false"},
    {"hive.serialization.decode.binary.as.base64", "true"},
    {"skip.footer.line.count", "0"},
    {"skip.header.line.count", "0"},
    {"storage_handler", ""},
    {"textinputformat.record.delimiter", "\n"},
    {"timestamp.formats", ""},
});

const KnownFormat* FindFormat(const Definition& table) {
  const bool is_sparks = !table.provider.empty() && table.provider != "hive";
  const auto* const found = std::ranges::find_if(kFormats, [&](const KnownFormat& format) {
    // Spark's Avro is not Hive's in its timestamps.
    if (is_sparks) return format.name == table.provider && format.name != "avro";
    return format.serde == table.serde && format.input_format == table.input_format;
  });
  return found == kFormats.end() ? nullptr : found;
}

/// The first of these properties that is set. A number stands for the byte of that value.
std::optional<char> ByteOf(const Properties& properties, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    const auto found = properties.find(name);
    if (found == properties.end() || found->second.empty()) continue;
    const std::string& text = found->second;
    int8_t number = 0;
    const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), number);
    return fault == std::errc() && *end == '\0' ? static_cast<char>(number) : text.front();
  }
  return std::nullopt;
}

/// False if Wharf cannot write text in that way.
bool ReadSyntax(Properties properties, WriteOptions& options) {
  options.delimiter = ByteOf(properties, {"field.delim", "serialization.format"}).value_or('\1');
  // Hive 2 has the second spelling.
  options.item_separator = ByteOf(properties, {"collection.delim", "colelction.delim"});
  options.key_separator = ByteOf(properties, {"mapkey.delim"});
  if (properties.contains("escape.delim"))
    options.escape = ByteOf(properties, {"escape.delim"}).value_or('\\');
  HiveTableText& text = options.hive_table.emplace();
  text.null_text = properties.try_emplace("serialization.null.format", kUsualNull).first->second;
  text.escapes_line_breaks =
      EqualsIgnoringAsciiCase(properties["serialization.escape.crlf"], "true");
  try {
    [[maybe_unused]] const Syntax throws_if_unclear(options);
  } catch (const Error&) {
    return false;
  }
  return std::ranges::all_of(
      std::array{options.delimiter, options.item_separator, options.key_separator, options.escape},
      [](std::optional<char> mark) {
        const auto byte = static_cast<unsigned char>(mark.value_or(' '));
        return byte > 0 && byte < 0x80 && byte != '\n' && byte != '\r';
      });
}

}  // namespace

std::expected<WriteOptions, std::string> FormatOf(const Definition& table) {
  if (table.kind == Definition::Kind::kView) return std::unexpected("is a view");
  if (table.Has("transactional")) return std::unexpected("is transactional");
  const KnownFormat* const format = FindFormat(table);
  if (format == nullptr)
    return std::unexpected("has a format other than Hive's text, ORC, Parquet and Avro");
  // Those of the table go first.
  Properties properties = table.properties;
  properties.insert(table.serde_properties.begin(), table.serde_properties.end());
  for (const auto& [name, harmless] : kForeignProperties) {
    const auto found = properties.find(std::string(name));
    if (found != properties.end() && !EqualsIgnoringAsciiCase(found->second, harmless))
      return std::unexpected(fmt::format("has the property {}", name));
  }
  WriteOptions options = {.format = std::string(format->name), .for_hive = true};
  if (format->name == "hive" && !ReadSyntax(std::move(properties), options))
    return std::unexpected("has a delimiter that values or other delimiters could be taken for");
  return options;
}

bool SharesFormat(const Definition& partition, const Definition& table) {
  Definition as_table = table;
  as_table.serde = partition.serde;
  as_table.input_format = partition.input_format;
  as_table.serde_properties = partition.serde_properties;
  return FormatOf(as_table) == FormatOf(table);
}

void SetFormat(const WriteOptions& asked, Definition& table) {
  const std::string name = LowerAscii(asked.format);
  const auto* const format = name.empty() || name == "text" || name == "textfile"
                                 ? kFormats.begin()
                                 : std::ranges::find(kFormats, name, &KnownFormat::name);
  if (format == kFormats.end()) {
    throw Error(Code::kUsage, "a Hive table cannot have the format {}", Quoted(asked.format))
        .Hint("give --to-format text, orc, parquet or avro");
  }
  const bool is_text = format == kFormats.begin();
  if (!is_text && (asked.delimiter || asked.escape))
    throw Error(Code::kUsage, "--to-delimiter and --to-escape apply only to a text table");
  table.provider.clear();
  table.serde = format->serde;
  table.input_format = format->input_format;
  table.serde_properties.clear();
  if (!is_text) return;
  table.serde_properties = {{"escape.delim", std::string(1, asked.escape.value_or('\\'))},
                            {"serialization.escape.crlf", "true"}};
  if (asked.delimiter) table.serde_properties["field.delim"] = *asked.delimiter;
}

std::string FormatClause(const Definition& table) {
  const KnownFormat& format = *FindFormat(table);
  Properties properties = table.serde_properties;
  // The server sets these.
  std::erase_if(properties, [](const auto& property) {
    return property.first == "path" ||
           property == Properties::value_type("serialization.format", "1");
  });
  if (properties.empty()) return fmt::format("STORED AS {}", format.stored_as);
  return fmt::format("ROW FORMAT SERDE {} WITH SERDEPROPERTIES {} STORED AS {}",
                     Literal(format.serde), PropertyList(properties), format.stored_as);
}

}  // namespace wharf::hive
