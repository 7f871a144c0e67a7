#include "connectors/hive/definition.h"

#include <algorithm>

#include "base/strings.h"

namespace wharf::hive {
namespace {

/// Hive pads each cell with spaces.
std::string Unpadded(std::string_view cell) {
  return std::string(cell.substr(0, cell.find_last_not_of(' ') + 1));
}

/// Undoes Java's escapes, as far as ASCII goes.
std::string Unescaped(std::string_view text) {
  constexpr std::string_view kLetters = "btnfr";
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\\' || i + 1 == text.size()) {
      plain += text[i];
      continue;
    }
    ++i;
    if (text.substr(i).starts_with("u00") && i + 4 < text.size()) {
      plain += static_cast<char>(16 * HexValue(text[i + 3]) + HexValue(text[i + 4]));
      i += 4;
    } else {
      plain += kLetters.contains(text[i]) ? "\b\t\n\f\r"[kLetters.find(text[i])] : text[i];
    }
  }
  return plain;
}

/// Spark's "[a=1, b=,]", in which nothing is escaped.
Properties ParseList(std::string_view text) {
  const auto starts_with_key = [](std::string_view rest) {
    const auto* const end = std::ranges::find_if_not(
        rest, [](char c) { return IsLetter(c) || IsDigit(c) || c == '.' || c == '_' || c == '-'; });
    return end != rest.begin() && end != rest.end() && *end == '=';
  };
  Properties properties;
  if (text.size() < 2) return properties;
  for (text = text.substr(1, text.size() - 2); text.contains('=');) {
    const size_t equals = text.find('=');
    size_t end = text.find(", ", equals);
    while (end != std::string_view::npos && !starts_with_key(text.substr(end + 2)))
      end = text.find(", ", end + 1);
    end = std::min(end, text.size());
    properties.emplace(text.substr(0, equals), text.substr(equals + 1, end - equals - 1));
    text.remove_prefix(std::min(end + 2, text.size()));
  }
  return properties;
}

class Parser {
 public:
  void Read(std::vector<std::string> row) {
    row.resize(3);
    const std::string first = Unpadded(row[0]);
    const std::string second = Unpadded(row[1]);
    if (first.starts_with("# ") && second.empty()) {
      columns_ = first == "# Partition Information" ? &definition_.keys : nullptr;
      // Spark follows the storage of a partition with that of its table.
      is_done_ |= first == "# Storage Information" && !definition_.serde.empty();
    } else if (is_done_ || first == "# col_name" || (first.empty() && second.empty())) {
      return;
    } else if (columns_ != nullptr) {
      // A comment of several lines goes on in rows without a name.
      if (!first.empty()) columns_->push_back({first, ColumnType::Parse(second), Unpadded(row[2])});
    } else if (!first.empty()) {
      // Spark pads nothing, and the folder of a partition may end in a space.
      ReadDetail(LowerAscii(first.substr(0, first.find(':'))),
                 row[0] == "Location" ? row[1] : second);
    } else if (listed_ == &definition_.properties) {
      listed_->emplace(second, Unpadded(row[2]));
    } else if (listed_ != nullptr) {
      // A delimiter is never empty, so that is a space which was taken for padding.
      const std::string value = Unescaped(Unpadded(row[2]));
      listed_->emplace(second, value.empty() && second.ends_with(".delim") ? " " : value);
    }
  }

  Definition Finish() {
    std::erase_if(definition_.columns, [&](const DeclaredColumn& column) {
      return std::ranges::contains(definition_.keys, column);
    });
    return std::move(definition_);
  }

 private:
  void ReadDetail(const std::string& label, const std::string& value) {
    using enum Definition::Kind;
    listed_ = nullptr;
    if (label == "type" || label == "table type")
      definition_.kind = value.contains("VIEW")       ? kView
                         : value.contains("EXTERNAL") ? kExternal
                                                      : kManaged;
    if (label == "location") definition_.location = value;
    if (label == "provider") definition_.provider = LowerAscii(value);
    if (label == "serde library") definition_.serde = value;
    if (label == "inputformat") definition_.input_format = value;
    if (label == "comment") definition_.comment = value;
    if (label == "num buckets") definition_.has_buckets |= value != "-1" && value != "0";
    if (label == "stored as subdirectories") definition_.has_buckets = true;
    if (label == "table properties") definition_.properties = ParseList(value);
    if (label == "storage properties") definition_.serde_properties = ParseList(value);
    if (label == "table parameters" || label == "partition parameters")
      listed_ = &definition_.properties;
    if (label == "storage desc params") listed_ = &definition_.serde_properties;
  }

  Definition definition_;
  /// Where the rows that follow go.
  std::vector<DeclaredColumn>* columns_ = &definition_.columns;
  Properties* listed_ = nullptr;
  bool is_done_ = false;
};

}  // namespace

Definition Definition::Parse(const TextRows& rows) {
  Parser parser;
  for (const std::vector<std::string>& row : rows) parser.Read(row);
  return parser.Finish();
}

std::vector<DeclaredColumn> Definition::AllColumns() const {
  std::vector<DeclaredColumn> all = columns;
  all.append_range(keys);
  return all;
}

bool Definition::Has(const std::string& flag) const {
  return std::ranges::any_of(properties, [&](const auto& property) {
    return EqualsIgnoringAsciiCase(property.first, flag) &&
           EqualsIgnoringAsciiCase(property.second, "true");
  });
}

}  // namespace wharf::hive
