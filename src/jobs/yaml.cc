#include "jobs/yaml.h"

#include <simdutf.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <set>

#include "base/secrets.h"
#include "base/strings.h"

namespace wharf {
namespace {

class YamlReader {
 public:
  /// Aliases can make a short text stand for any amount.
  explicit YamlReader(size_t text_size) : budget_(20 * text_size + 1'000'000) {}

  Json Read(const YAML::Node& node, int depth) {
    constexpr int kDeepest = 32;
    constexpr size_t kNodeCost = 8;
    const size_t cost = kNodeCost + (node.IsScalar() ? node.Scalar().size() : 0);
    if (depth > kDeepest || cost > budget_)
      throw Wrong(node, "it is nested too deeply, or its aliases make it too large");
    budget_ -= cost;
    if (node.IsMap()) return ReadMap(node, depth);
    if (node.IsSequence()) {
      Json items = Json::array();
      for (const YAML::Node& item : node) items.push_back(Read(item, depth + 1));
      return items;
    }
    if (node.IsNull()) return nullptr;
    const std::string& text = node.Scalar();
    if (!simdutf::validate_utf8(text.data(), text.size()))
      throw Wrong(node, "the text is not UTF-8");
    const bool is_plain = node.Tag() == "?";
    return is_plain && (text == "true" || text == "false") ? Json(text == "true") : Json(text);
  }

 private:
  static Error Wrong(const YAML::Node& node, std::string_view fault) {
    return {Code::kUsage, "line {}: {}", node.Mark().line + 1, fault};
  }

  Json ReadMap(const YAML::Node& node, int depth) {
    Json map = Json::object();
    auto& members = map.get_ref<Json::object_t&>();
    std::set<std::string> keys;
    Json merged = Json::object();
    for (const auto& entry : node) {
      const Json key = Read(entry.first, depth + 1);
      const std::string name = key.is_null() ? "null" : ScalarText(key, "a key");
      if (!keys.insert(name).second)
        throw Wrong(entry.first, Quoted(MaskSecrets(name)) + " is given twice");
      Json value = Read(entry.second, depth + 1);
      name == "<<" && value.is_object() ? void(merged = std::move(value))
                                        : void(members.emplace_back(name, std::move(value)));
    }
    for (const auto& field : merged.items()) {
      if (!keys.contains(field.key())) members.emplace_back(field.key(), field.value());
    }
    return map;
  }

  size_t budget_;
};

std::string LikelyCause(const std::string& text) {
  if (text.starts_with("```")) return "remove the lines of ``` around it";
  if (text.contains("\n\t")) return "indent with spaces, not tabs";
  if (text.contains("\u00A0"))
    return "it has no-break spaces, as text from a web page may; use plain ones";
  return "put a value in quotes if it starts with @ or has any of { } [ ] , : #";
}

/// Whether it reads back the same from a block of lines, in which SQL is easier to read.
bool FitsInBlock(const std::string& text) {
  return text.ends_with('\n') && !text.ends_with("\n\n") && IsLetter(text.front()) &&
         std::ranges::all_of(text, [](char c) { return c == '\n' || (c >= ' ' && c <= '~'); });
}

void Write(const Json& json, YAML::Emitter& out) {
  if (json.is_object()) {
    if (json.empty()) out << YAML::Flow;
    out << YAML::BeginMap;
    for (const auto& member : json.items())
      Write(member.value(), out << YAML::Key << member.key() << YAML::Value);
    out << YAML::EndMap;
  } else if (json.is_array()) {
    if (json.empty() || !json.front().is_structured()) out << YAML::Flow;
    out << YAML::BeginSeq;
    for (const Json& item : json) Write(item, out);
    out << YAML::EndSeq;
  } else if (json.is_string()) {
    const std::string text = json;
    if (text == "true" || text == "false") out << YAML::DoubleQuoted;
    if (FitsInBlock(text)) out << YAML::Literal;
    out << text;
  } else if (json.is_null()) {
    out << YAML::Null;
  } else {
    out << json.dump();
  }
}

}  // namespace

Json ParseYaml(const std::string& text) {
  try {
    const std::vector<YAML::Node> documents =
        YAML::LoadAll(text.contains('\n') ? text : ReplaceAll(text, "\r", "\n"));
    if (documents.size() > 1)
      throw Error(Code::kUsage, "it has several YAML documents")
          .Hint("join them, without the --- between");
    return documents.empty() ? Json() : YamlReader(text.size()).Read(documents.front(), 0);
  } catch (const YAML::Exception& error) {
    throw Error(Code::kUsage, "line {}: {}", error.mark.line + 1, error.msg)
        .Hint(LikelyCause(text));
  }
}

std::string ToYaml(const Json& json) {
  YAML::Emitter out;
  Write(json, out);
  return std::string(out.c_str()) + "\n";
}

}  // namespace wharf
