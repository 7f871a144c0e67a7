// Reads the names of field types, as `FieldType::Name` gives them.

#include <algorithm>
#include <map>

#include "base/strings.h"
#include "base/units.h"
#include "types/field_type.h"

namespace wharf {
namespace {

std::optional<FieldType> NamedType(const std::string& name) {
  static const std::map<std::string, FieldType> kTypes = [] {
    std::map<std::string, FieldType> types;
    const auto add = [&](std::string_view names, const FieldType& type) {
      for (const std::string& alias : Split(names, ' ')) types[alias] = type;
    };
    add("boolean bool", FieldType::Of(Kind::kBoolean));
    add("integer int bigint", FieldType::Integer());
    for (const int bits : {8, 16, 32, 64}) {
      add("int" + std::to_string(bits), FieldType::Integer(bits));
      add("uint" + std::to_string(bits), FieldType::Integer(bits, true));
    }
    add("float double float64", FieldType::Float());
    add("float32 real", FieldType::Float(32));
    add("big_integer", FieldType::Decimal(0, 0));
    add("big_decimal decimal numeric", FieldType::FreeDecimal());
    add("date", FieldType::Of(Kind::kDate));
    add("time", FieldType::Clock(Kind::kTime));
    add("timestamp", FieldType::Clock(Kind::kTimestamp));
    add("timestamptz", FieldType::Clock(Kind::kInstant));
    add("string text", FieldType::Of(Kind::kString));
    add("uuid", FieldType::Of(Kind::kUuid));
    add("json", FieldType::Of(Kind::kJson));
    add("binary", FieldType::Of(Kind::kBinary));
    return types;
  }();
  const auto found = kTypes.find(name);
  if (found == kTypes.end()) return std::nullopt;
  return found->second;
}

std::optional<FieldType> ParseScalarType(std::string_view name) {
  const std::string lower = ReplaceAll(LowerAscii(name), " ", "");
  const size_t open = lower.find('(');
  std::optional<FieldType> type = NamedType(lower.substr(0, open));
  if (!type || open == std::string::npos) return type;
  if (!lower.ends_with(')')) return std::nullopt;

  std::vector<int> arguments;
  for (const std::string& text : Split(lower.substr(open + 1, lower.size() - open - 2), ',')) {
    const std::optional<uint64_t> number = ParseCount(text);
    if (!number || *number > 100'000) return std::nullopt;
    arguments.push_back(static_cast<int>(*number));
  }
  if (type->free_scale && arguments.size() <= 2) {
    arguments.resize(2);
    if (arguments[0] == 0 || arguments[1] > arguments[0]) return std::nullopt;
    return FieldType::Decimal(arguments[0], arguments[1]);
  }
  if (!type->IsClock() || arguments.size() != 1 || arguments[0] > 9) return std::nullopt;
  return FieldType::Clock(type->kind, arguments[0]);
}

class TypeParser {
 public:
  explicit TypeParser(std::string_view text) : rest_(text) {}

  bool AtEnd() const { return Trim(rest_).empty(); }

  std::optional<FieldType> ReadType(int depth) {
    size_t end = rest_.find_first_of("<>,(");
    if (end != std::string_view::npos && rest_[end] == '(')
      end = rest_.find_first_of("<>,", rest_.find(')'));
    const std::string name = LowerAscii(Trim(Take(end)));
    if (!Skip('<')) return ParseScalarType(name);
    const bool is_list = name == "list" || name == "array";
    if (depth == kMaxNesting || (!is_list && name != "map" && name != "struct"))
      return std::nullopt;

    FieldType type = FieldType::Of(is_list         ? Kind::kList
                                   : name == "map" ? Kind::kMap
                                                   : Kind::kStruct);
    do {
      const std::optional<std::string> member = NameNextChild(type);
      if (!member || std::ranges::contains(type.children, *member, &Field::name))
        return std::nullopt;
      const std::optional<FieldType> child = ReadType(depth + 1);
      if (!child) return std::nullopt;
      type.children.push_back({*member, *child, type.kind != Kind::kMap || *member != "key"});
    } while (Skip(','));
    if (!Skip('>') || (type.kind == Kind::kMap && type.children.size() != 2)) return std::nullopt;
    return type;
  }

 private:
  std::string_view Take(size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  bool Skip(char c) {
    rest_ = Trim(rest_);
    return rest_.starts_with(c) && !Take(1).empty();
  }

  std::optional<std::string> NameNextChild(const FieldType& parent) {
    if (parent.kind == Kind::kList) return "element";
    if (parent.kind == Kind::kMap) return parent.children.empty() ? "key" : "value";
    std::string name;
    if (Skip('"')) {
      name = Take(rest_.find('"'));
      while (rest_.starts_with("\"\"")) name += Take(rest_.find('"', 2)).substr(1);
      if (!Skip('"')) return std::nullopt;
    } else {
      name = Trim(Take(rest_.find_first_of(":,<>")));
      if (name.empty()) return std::nullopt;
    }
    if (!Skip(':')) return std::nullopt;
    return name;
  }

  std::string_view rest_;
};

}  // namespace

std::optional<FieldType> ParseFieldType(std::string_view name) {
  TypeParser parser(name);
  const std::optional<FieldType> type = parser.ReadType(0);
  return parser.AtEnd() ? type : std::nullopt;
}

}  // namespace wharf
