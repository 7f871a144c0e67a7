#include "connectors/hive/column_type.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/strings.h"
#include "base/units.h"
#include "connectors/hive/sql_text.h"

namespace wharf::hive {
namespace {

bool Take(std::string_view& text, char mark) {
  if (!text.starts_with(mark)) return false;
  text = Trim(text.substr(1));
  return true;
}

std::string TakeUpTo(std::string_view& text, std::string_view marks) {
  const std::string_view taken = text.substr(0, text.find_first_of(marks));
  text.remove_prefix(taken.size());
  return std::string(Trim(taken));
}

bool TakeType(std::string_view& text, int depth, ColumnType& type) {
  type.name = LowerAscii(TakeUpTo(text, "<>(),"));
  if (Take(text, '(')) {
    do {
      const std::optional<uint64_t> size = ParseCount(TakeUpTo(text, ",)"));
      if (!size || *size > INT32_MAX) return false;
      type.sizes.push_back(static_cast<int>(*size));
    } while (Take(text, ','));
    return Take(text, ')');
  }
  if (!Take(text, '<')) return !type.name.empty();
  do {
    ColumnType& child = type.children.emplace_back();
    if (type.name == "struct") child.member = TakeUpTo(text, ":");
    if ((type.name == "struct" && !Take(text, ':')) || depth == kMaxNesting ||
        !TakeType(text, depth + 1, child))
      return false;
  } while (Take(text, ','));
  return Take(text, '>');
}

/// Of the type itself, without its children. Nothing if it is not known.
std::optional<FieldType> OwnField(const ColumnType& type, int second_digits) {
  static const std::map<std::string_view, FieldType> kPlain = {
      {"boolean", FieldType::Of(Kind::kBoolean)},
      {"tinyint", FieldType::Integer(8)},
      {"smallint", FieldType::Integer(16)},
      {"int", FieldType::Integer(32)},
      {"bigint", FieldType::Integer()},
      {"float", FieldType::Float(32)},
      {"double", FieldType::Float()},
      {"date", FieldType::Of(Kind::kDate)},
      {"string", FieldType::Of(Kind::kString)},
      {"binary", FieldType::Of(Kind::kBinary)}};
  const auto& [name, sizes, children, member] = type;
  if (const auto plain = kPlain.find(name); plain != kPlain.end()) return plain->second;
  if (name == "timestamp") return FieldType::Clock(Kind::kTimestamp, second_digits);
  if ((name == "varchar" || name == "char") && sizes.size() == 1)
    return FieldType::Of(Kind::kString);
  if (name == "decimal" && sizes.size() == 2) return FieldType::Decimal(sizes[0], sizes[1]);
  if (name == "array" && children.size() == 1) return FieldType::Of(Kind::kList);
  if (name == "map" && children.size() == 2) return FieldType::Of(Kind::kMap);
  if (name == "struct" && !children.empty()) return FieldType::Of(Kind::kStruct);
  return std::nullopt;
}

/// The metastore keeps a type as text without quotes, and ignores the case of names.
bool CanBeNested(const FieldType& type) {
  if (type.kind == Kind::kMap) return !type.children[0].type.IsNested();
  const auto is_plain = [](char c) { return IsLetter(c) || IsDigit(c) || c == '_'; };
  std::set<std::string> names;
  return type.kind == Kind::kList ||
         (!type.children.empty() && std::ranges::all_of(type.children, [&](const Field& member) {
           return !member.name.empty() && std::ranges::all_of(member.name, is_plain) &&
                  names.insert(LowerAscii(member.name)).second;
         }));
}

}  // namespace

ColumnType ColumnType::Parse(std::string_view text) {
  ColumnType type;
  std::string_view rest = Trim(text);
  return TakeType(rest, 0, type) && rest.empty() ? type : ColumnType{std::string(text)};
}

ColumnType ColumnType::For(const FieldType& type) {
  if (type.kind == Kind::kBoolean) return {"boolean"};
  if (type.kind == Kind::kInteger) return {"bigint"};
  if (type.kind == Kind::kFloat) return {"double"};
  if (type.kind == Kind::kBinary) return {"binary"};
  if (type.IsDate()) return {type.kind == Kind::kDate ? "date" : "timestamp"};
  if (type.Family() == "BIG_DECIMAL" && type.precision > 0) {
    const int scale = std::max(type.scale, 0);
    const int precision = std::max(type.precision - type.scale, 0) + scale;
    if (precision <= kMaxDecimalDigits) return {"decimal", {precision, scale}};
  }
  if (!type.IsNested() || !CanBeNested(type)) return {"string"};
  ColumnType nested = {type.kind == Kind::kList  ? "array"
                       : type.kind == Kind::kMap ? "map"
                                                 : "struct"};
  for (const wharf::Field& child : type.children)
    nested.children.emplace_back(For(child.type)).member =
        type.kind == Kind::kStruct ? child.name : "";
  return nested;
}

std::string ColumnType::Sql() const {
  if (!sizes.empty()) return fmt::format("{}({})", name, fmt::join(sizes, ","));
  std::vector<std::string> parts;
  parts.reserve(children.size());
  for (const ColumnType& child : children)
    parts.push_back((name == "struct" ? Identifier(child.member) + ':' : "") + child.Sql());
  return children.empty() ? name : fmt::format("{}<{}>", name, Join(parts, ","));
}

bool ColumnType::Holds(std::string_view type_name) const {
  return name == type_name ||
         std::ranges::any_of(children, [&](const auto& child) { return child.Holds(type_name); });
}

bool ColumnType::IsKnown() const {
  return OwnField(*this, 0) && std::ranges::all_of(children, &ColumnType::IsKnown);
}

FieldType ColumnType::Field(int second_digits) const {
  // Spark's own, which no table of Hive can have.
  if (name == "timestamp_ntz") return FieldType::Clock(Kind::kTimestamp, second_digits);
  FieldType type = OwnField(*this, second_digits).value_or(FieldType::Of(Kind::kString));
  for (size_t i = 0; type.IsNested() && i < children.size(); ++i) {
    const char* const role = type.kind == Kind::kList ? "element" : i == 0 ? "key" : "value";
    type.children.push_back(
        {type.kind == Kind::kStruct ? children[i].member : role, children[i].Field(second_digits)});
  }
  return type;
}

}  // namespace wharf::hive
