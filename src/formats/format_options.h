#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace wharf {

/// What a Hive table says of its text, other than the separators and the escape.
struct HiveTableText {
  std::string null_text = "\\N";
  /// Otherwise a line break cannot be written, and an escaped n is the letter.
  bool escapes_line_breaks = false;

  bool operator==(const HiveTableText&) const = default;
};

/// How to read files. What is left unset is found out from each file.
struct ReadOptions {
  std::string format;
  std::optional<char> delimiter;
  std::optional<char> quote = '"';
  std::optional<char> escape;
  /// In Hive text: between the elements of a collection, and between a key and its value. The
  /// latter serves key/value lines too, where `delimiter` stands between the pairs.
  std::optional<char> item_separator;
  std::optional<char> key_separator;
  bool no_header = false;
  std::optional<uint64_t> skip_lines;
  std::optional<uint64_t> skip_footer;
  bool trim = false;
  bool keep_blank_rows = false;
  std::vector<std::string> null_markers;
  /// In Sqoop's text: what stands for NULL in text columns, and in the others. Default: null.
  std::optional<std::string> null_string;
  std::optional<std::string> null_non_string;
  std::string encoding;
  std::string sheet;
  std::string record_path;
  bool binary_as_string = false;
  /// Avro's records, arrays and maps are read as JSON text.
  bool nested_as_json = false;
  /// Hive text is read by that table's rules, under which a line break always ends a row.
  std::optional<HiveTableText> hive_table;

  /// A schema taken from the start of a file was outgrown, so all of each file must be looked at.
  bool surveys_structure = false;
  /// How many threads opening a file may use.
  size_t threads = 1;
};

struct WriteOptions {
  std::string format;
  std::optional<char> delimiter;
  std::string compression;
  /// In Hive text. Without it, a value that holds a separator or a line break is invalid.
  std::optional<char> escape;
  bool no_header = false;
  bool spreadsheet_safe = false;
  /// In CSV, for spreadsheets.
  bool byte_order_mark = false;
  bool decimal_comma = false;

  /// For the text of a Hive table.
  std::optional<char> item_separator;
  std::optional<char> key_separator;
  std::optional<HiveTableText> hive_table;
  /// Parquet and Avro keep to the forms of timestamps, decimals and names that Hive reads.
  bool for_hive = false;

  bool operator==(const WriteOptions&) const = default;
};

}  // namespace wharf
