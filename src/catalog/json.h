#pragma once

#include <nlohmann/json.hpp>

#include <span>
#include <string>
#include <string_view>

#include "base/error.h"

namespace wharf {

/// Members keep their order, which for the sheets of a workbook is the user's.
using Json = nlohmann::ordered_json;

/// Bytes that are not UTF-8 become U+FFFD.
std::string ToText(const Json& json, int indent = -1);

/// For text from outside. Throws `Code::kUsage` if it is malformed, too deep or too wide.
Json ParseJson(std::string_view text);

/// A string, or the spelling of a number or boolean. Throws `Code::kUsage` for anything else, and
/// for a NUL.
std::string ScalarText(const Json& value, std::string_view field);

// The members of an object from outside. One that is null counts as absent, and one of the wrong
// kind is `Code::kUsage`.

std::string TextOf(const Json& object, const std::string& field, std::string_view usual = "");
std::string RequiredText(const Json& object, const std::string& field);
int64_t CountOf(const Json& object, const std::string& field, int64_t usual);
bool FlagOf(const Json& object, const std::string& field);
/// One text counts as a list of one.
std::vector<std::string> TextsOf(const Json& object, const std::string& field);
/// Null if it is absent.
const Json& MemberOf(const Json& object, std::string_view field);

/// Throws `Code::kUsage` unless it is an object with none but these members.
void RequireOnly(const Json& object, std::initializer_list<std::string_view> fields,
                 std::string_view what);

/// `code`, `message` and `hint`.
Json ErrorAsJson(const Error& error);
Error ErrorFromJson(const Json& json);

/// Puts `context` before the message of an error that `step` throws.
template <typename Step>
decltype(auto) Within(std::string_view context, Step step) {
  try {
    return step();
  } catch (const Error& error) {
    throw Error(error.code(), "{}: {}", context, error.what()).Hint(error.hint());
  }
}

}  // namespace wharf
