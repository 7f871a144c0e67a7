#include "connectors/mysql/column_types.h"

#include <fmt/format.h>

#include <map>

#include "base/strings.h"
#include "connectors/mysql/value_checks.h"
#include "connectors/sql/table.h"

namespace wharf::mysql {
namespace {

/// The parts of "decimal(12,2) unsigned".
struct Declaration {
  std::string base;
  std::string arguments;
  bool is_unsigned;

  explicit Declaration(const std::string& text)
      : base(text.substr(0, text.find_first_of("( "))),
        is_unsigned(text.substr(text.rfind(')') + 1).contains(" unsigned")) {
    if (text.substr(base.size()).starts_with('('))
      arguments = text.substr(base.size() + 1, text.rfind(')') - base.size() - 1);
  }

  int Number(size_t index, int usual) const {
    const std::vector<std::string> numbers = Split(arguments, ',');
    return !arguments.empty() && index < numbers.size() ? std::stoi(numbers[index]) : usual;
  }

  /// The bytes that a kind of TEXT or BLOB holds.
  uint64_t Capacity() const {
    const int bits = base.starts_with("tiny")     ? 8
                     : base.starts_with("medium") ? 24
                     : base.starts_with("long")   ? 32
                                                  : 16;
    return (uint64_t{1} << bits) - 1;
  }

  /// Reads 'a','it''s'.
  std::vector<std::string> Members() const {
    std::vector<std::string> members;
    for (size_t at = 1; at < arguments.size(); at += 3) {
      std::string& member = members.emplace_back();
      for (; at + 1 < arguments.size() && (arguments[at] != '\'' || arguments[at + 1] == '\'');
           ++at) {
        const bool is_escaped = arguments[at] == '\\';
        if (is_escaped || arguments[at] == '\'') ++at;
        const char c = arguments[at];
        member += !is_escaped ? c : c == 'n' ? '\n' : c == 'r' ? '\r' : c == '0' ? '\0' : c;
      }
    }
    return members;
  }
};

void DescribeInteger(int bits, bool is_unsigned, TargetColumn& column) {
  if (bits == 8 || bits == 16 || bits == 32 || (bits == 64 && !is_unsigned)) {
    column.type = FieldType::Integer(bits, is_unsigned);
    return;
  }
  column.type = bits == 64 ? FieldType::Decimal(20, 0) : FieldType::Integer();
  const Int128 lowest = is_unsigned ? 0 : -(Int128{1} << (bits - 1));
  column.check = CheckRange(lowest, lowest + (Int128{1} << bits) - 1);
}

bool DescribeNumber(const Declaration& type, TargetColumn& column) {
  static const std::map<std::string, int> kIntegerBits = {
      {"tinyint", 8}, {"smallint", 16}, {"mediumint", 24}, {"int", 32}, {"bigint", 64}};
  if ((type.base == "tinyint" || type.base == "bit") && type.arguments == "1" &&
      !type.is_unsigned) {
    column.type = FieldType::Of(Kind::kBoolean);
  } else if (kIntegerBits.contains(type.base)) {
    DescribeInteger(kIntegerBits.at(type.base), type.is_unsigned, column);
  } else if (type.base == "bit") {
    DescribeInteger(type.Number(0, 1), true, column);
  } else if (type.base == "year") {
    // It would take 24 for 2024.
    column.type = FieldType::Integer();
    column.check = CheckRange(1901, 2155);
  } else if (type.base == "decimal") {
    column.type = FieldType::Decimal(type.Number(0, 10), type.Number(1, 0));
    if (type.is_unsigned) column.check = CheckNotNegative;
  } else if (type.base == "float" || type.base == "double") {
    column.type = FieldType::Float(type.base == "float" ? 32 : 64);
    column.check = CheckFloat(type.is_unsigned, type.Number(1, -1));
  } else {
    return false;
  }
  return true;
}

bool DescribeTime(const Declaration& type, const std::string& comment, TargetColumn& column) {
  if (type.base == "date") {
    column.type = FieldType::Of(Kind::kDate);
  } else if (type.base == "time") {
    column.type = FieldType::Clock(Kind::kTime, type.Number(0, 0));
  } else if (type.base == "datetime") {
    column.type = FieldType::Clock(comment == kUtcComment ? Kind::kInstant : Kind::kTimestamp,
                                   type.Number(0, 0));
  } else if (type.base == "timestamp") {
    column.type = FieldType::Clock(Kind::kInstant, type.Number(0, 0));
    column.check = CheckTimestampRange;
    // Some servers would make it NOT NULL, with the current time for a default.
    column.scratch_type = column.native_type + " NULL";
  } else {
    return false;
  }
  return true;
}

/// For other character sets than these, the server tells what does not fit.
TextLimits LimitsOf(const Declaration& type, const std::string& charset) {
  TextLimits limits = {.drops_padding = type.base == "char"};
  limits.characters = type.base.ends_with("char") ? type.Number(0, 1) : type.Capacity();
  if (type.base.ends_with("text") && charset.starts_with("utf8")) limits.bytes = type.Capacity();
  if (charset == "ascii") limits.highest_byte = 0x7F;
  if (charset == "utf8" || charset == "utf8mb3" || charset == "ucs2") limits.highest_byte = 0xEF;
  return limits;
}

void DescribeText(const Declaration& type, const std::string& charset, TargetColumn& column) {
  column.type = FieldType::Of(Kind::kString);
  if (type.base.ends_with("char") || type.base.ends_with("text")) {
    column.check = CheckText(LimitsOf(type, charset));
  } else if (type.base.ends_with("binary") || type.base.ends_with("blob")) {
    column.type = FieldType::Of(Kind::kBinary);
    column.check = CheckBytes(type.base.ends_with("blob") ? type.Capacity() : type.Number(0, 1),
                              type.base == "binary");
  } else if (type.base == "enum" || type.base == "set") {
    column.check = CheckMembers(type.Members(), type.base == "set");
    column.respells = type.base == "set";
  } else if (type.base == "json") {
    column.type = FieldType::Of(Kind::kJson);
    column.check = CheckJsonNumbers;
    column.respells = true;
  } else if (type.base == "uuid") {
    column.type = FieldType::Of(Kind::kUuid);
  } else if (type.base.starts_with("inet")) {
    column.respells = true;
  } else {
    // Shapes and vectors, in the server's own format.
    column.type = FieldType::Of(Kind::kBinary);
  }
}

}  // namespace

TargetColumn DescribeColumn(const std::string& name, const NativeType& native) {
  TargetColumn column = {.name = name, .native_type = native.declared};
  if (!native.collation.empty())
    column.scratch_type = fmt::format("{} CHARACTER SET {} COLLATE {}", native.declared,
                                      native.charset, native.collation);
  const Declaration type(native.declared);
  if (!DescribeNumber(type, column) && !DescribeTime(type, native.comment, column))
    DescribeText(type, native.charset, column);
  return column;
}

bool IsBitColumn(const TargetColumn& column) { return column.native_type.starts_with("bit("); }

bool IsLongerThan(const TargetColumn& column, int length) {
  const Declaration type(column.native_type);
  if (type.base.ends_with("char") || type.base.ends_with("binary"))
    return type.Number(0, 1) > length;
  return type.base.ends_with("text") || type.base.ends_with("blob");
}

std::string ExactText(const TargetColumn& column) {
  const std::string name = SqlName(column.name);
  if (column.type.kind == Kind::kBinary) return fmt::format(R"(CONCAT('\\x', HEX({})))", name);
  // A FLOAT is shown with six digits.
  if (column.type.kind == Kind::kFloat) return name + " * 1e0";
  return IsBitColumn(column) || column.native_type.ends_with("zerofill") ? name + " + 0" : name;
}

std::string Identical(const TargetColumn& column, std::string_view a, std::string_view b) {
  const std::string name = SqlName(column.name);
  std::string same_value = fmt::format("{1}{0} <=> {2}{0}", name, a, b);
  std::string same_bytes =
      fmt::format("CAST({1}{0} AS BINARY) <=> CAST({2}{0} AS BINARY)", name, a, b);
  // Zero has a sign.
  if (column.type.kind == Kind::kFloat)
    return fmt::format("{} AND ({}{} <> 0 OR {})", same_value, a, name, same_bytes);
  return column.type.IsStoredAsText() ? same_bytes : same_value;
}

}  // namespace wharf::mysql
