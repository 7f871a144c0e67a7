#include "catalog/json.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/secrets.h"
#include "base/strings.h"
#include "base/units.h"

namespace wharf {

std::string ToText(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json ParseJson(std::string_view text) {
  constexpr int kDeepest = 32;
  // For each key, the parser goes through those before it.
  constexpr int kMostMembers = 20'000;
  int members = 0;
  // This pass keeps nothing: with a callback, each object that is kept costs a look at all others.
  std::ignore = Json::parse(
      text,
      [&](int depth, Json::parse_event_t event, Json& /*value*/) {
        members += static_cast<int>(event == Json::parse_event_t::key ||
                                    event == Json::parse_event_t::object_start);
        if (depth > kDeepest || members > kMostMembers)
          throw Error(Code::kUsage, "the JSON is nested too deeply, or has too many members");
        return false;
      },
      false);
  Json json = Json::parse(text, nullptr, false);
  if (json.is_discarded()) throw Error(Code::kUsage, "the text is not JSON");
  return json;
}

std::string ScalarText(const Json& value, std::string_view field) {
  if (value.is_structured() || value.is_null())
    throw Error(Code::kUsage, "{} must be one value", field);
  std::string text = value.is_string() ? value.get<std::string>() : value.dump();
  if (text.contains('\0')) throw Error(Code::kUsage, "{} has a NUL character", field);
  return text;
}

const Json& MemberOf(const Json& object, std::string_view field) {
  static const Json kAbsent;
  const auto found = object.find(field);
  return found == object.end() ? kAbsent : *found;
}

std::string TextOf(const Json& object, const std::string& field, std::string_view usual) {
  const Json& value = MemberOf(object, field);
  return value.is_null() ? std::string(usual) : ScalarText(value, field);
}

std::string RequiredText(const Json& object, const std::string& field) {
  std::string text = TextOf(object, field);
  if (text.empty()) throw Error(Code::kUsage, "{} is required", field);
  return text;
}

int64_t CountOf(const Json& object, const std::string& field, int64_t usual) {
  if (MemberOf(object, field).is_null()) return usual;
  const uint64_t count = ParseCount(TextOf(object, field)).value_or(UINT64_MAX);
  if (count > INT64_MAX / 2) throw Error(Code::kUsage, "{} must be a whole number from 0", field);
  return static_cast<int64_t>(count);
}

bool FlagOf(const Json& object, const std::string& field) {
  const std::string text = LowerAscii(TextOf(object, field, "false"));
  if (text != "true" && text != "false" && text != "yes" && text != "no")
    throw Error(Code::kUsage, "{} must be true or false", field);
  return text == "true" || text == "yes";
}

std::vector<std::string> TextsOf(const Json& object, const std::string& field) {
  const Json& value = MemberOf(object, field);
  if (value.is_object()) throw Error(Code::kUsage, "{} must be a list", field);
  std::vector<std::string> texts;
  texts.reserve(value.size());
  for (const Json& item : value) texts.push_back(ScalarText(item, field));
  return texts;
}

void RequireOnly(const Json& object, std::initializer_list<std::string_view> fields,
                 std::string_view what) {
  const std::string hint =
      fmt::format("it takes {}", fmt::join(fields.begin(), fields.end(), ", "));
  if (!object.is_object()) throw Error(Code::kUsage, "{} must have named fields", what).Hint(hint);
  for (const auto& member : object.items()) {
    if (!std::ranges::contains(fields, member.key()))
      throw Error(Code::kUsage, "{} has no field {}", what, Quoted(MaskSecrets(member.key())))
          .Hint(hint);
  }
}

Json ErrorAsJson(const Error& error) {
  Json json = {{"code", CodeName(error.code())}, {"message", error.what()}};
  if (!error.hint().empty()) json["hint"] = error.hint();
  return json;
}

Error ErrorFromJson(const Json& json) {
  Code code = Code::kUsage;
  while (code != Code::kInternal && CodeName(code) != TextOf(json, "code"))
    code = static_cast<Code>(std::to_underlying(code) + 1);
  return Error(code, "{}", TextOf(json, "message")).Hint(TextOf(json, "hint"));
}

}  // namespace wharf
