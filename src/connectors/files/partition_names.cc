#include "connectors/files/partition_names.h"

#include <array>

#include "base/strings.h"
#include "engine/digest.h"
#include "types/inference.h"
#include "types/render.h"

namespace wharf {
namespace {

constexpr size_t kLongestName = 255;
constexpr Problem kTooLongForFolder{"is too long for the name of a partition's folder",
                                    "partition by a shorter column"};

/// Those that Hive escapes, and NUL.
constexpr auto kEscaped = [] {
  std::array<bool, 256> escaped{};
  for (size_t byte = 0; byte < ' '; ++byte) escaped[byte] = true;
  for (const char c : std::string_view("\"#%'*/:=?\\\x7F{[]^")) escaped[c] = true;
  return escaped;
}();

void AppendEscaped(std::string_view text, bool escape_first, std::string& path) {
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (std::exchange(escape_first, false) || kEscaped[byte]) {
      path += {'%', kDigits[byte >> 4], kDigits[byte & 15]};
    } else {
      path += c;
    }
  }
}

}  // namespace

std::optional<PartitionValue> PartitionValue::Parse(std::string_view name) {
  const size_t equals = name.find('=');
  if (equals == 0 || equals == std::string_view::npos) return std::nullopt;
  PartitionValue partition = {PercentDecode(name.substr(0, equals))};
  if (const std::string_view value = name.substr(equals + 1); value != kNullPartition)
    partition.value = PercentDecode(value);
  return partition;
}

std::vector<PartitionValue> PartitionsIn(std::string_view folders) {
  std::vector<PartitionValue> partitions;
  for (const std::string& name : Split(folders, '/')) {
    if (const auto partition = PartitionValue::Parse(name)) partitions.push_back(*partition);
  }
  return partitions;
}

Batch ValuesOf(std::span<const std::vector<PartitionValue>> partitions, size_t keys) {
  const FieldType untyped = FieldType::Of(Kind::kUntyped);
  Batch batch = {.rows = partitions.size()};
  for (size_t i = 0; i < keys; ++i) {
    TextBuilder text(untyped, batch.rows, 0);
    Column marks(untyped, batch.rows);
    uint8_t* nulls = marks.CopyNulls();
    for (const std::vector<PartitionValue>& partition : partitions) {
      const std::optional<std::string>& value = partition[i].value;
      *nulls++ = value ? 0 : 1;
      text.bytes().Append(value.value_or(""));
      text.EndRow();
    }
    batch.columns.push_back(text.Finish(marks));
  }
  return batch;
}

bool AreOnlyText(const std::set<std::string>& values) {
  std::vector<std::vector<PartitionValue>> rows;
  std::set<std::string_view> numbers;
  for (const std::string& value : values) {
    // Such as the versions 1.1 and 1.10.
    if (!numbers.insert(WithoutTrailingZeros(value)).second) return true;
    rows.push_back({{"", value}});
  }
  const TextColumnRules rules = {.goal = TextColumnRules::Goal::kType};
  TextProfile profile;
  profile.Add(ValuesOf(rows, 1), 0, rules);
  return Infer(std::span(&profile, 1), std::span(&rules, 1)).front().type.kind == Kind::kString;
}

void AppendPartitionName(std::string_view key, std::optional<std::string_view> value,
                         std::string& path) {
  // Otherwise the folder would be hidden, or its value taken for NULL.
  AppendEscaped(key, key.starts_with('.'), path);
  path += '=';
  AppendEscaped(value.value_or(kNullPartition), value == kNullPartition, path);
  path += '/';
}

ValueCheck PartitionNameCheck(const std::string& key) {
  return [key](const Column& column, Findings& findings) {
    if (!column.type.IsStoredAsText()) return;
    const Column text = Render(column);
    std::string name;
    CheckEach(text, findings, [&](size_t row) -> const Problem* {
      if (3 * (key.size() + text.Length(row)) < kLongestName) return nullptr;
      name.clear();
      AppendPartitionName(key, text.Text(row).substr(0, kLongestName), name);
      return name.size() - 1 > kLongestName ? &kTooLongForFolder : nullptr;
    });
  };
}

}  // namespace wharf
