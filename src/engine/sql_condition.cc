#include "engine/sql_condition.h"

#include "base/arrow_module.h"
#include "base/strings.h"

namespace wharf {
namespace {

bool IsWordPart(char c) {
  return IsLetter(c) || IsDigit(c) || c == '_' || static_cast<unsigned char>(c) >= 0x80;
}

/// Words, quoted names and texts with their quotes, and single other characters.
std::vector<std::string_view> Tokens(std::string_view sql) {
  std::vector<std::string_view> tokens;
  for (size_t at = 0, end = 1; at < sql.size(); at = end++) {
    if (const char quote = sql[at]; quote == '"' || quote == '\'') {
      for (end = at; end < sql.size() && sql[end] == quote;)
        end = std::min(sql.find(quote, end + 1), sql.size() - 1) + 1;
    } else if (IsWordPart(sql[at])) {
      while (end < sql.size() && IsWordPart(sql[end])) ++end;
    }
    tokens.push_back(sql.substr(at, end - at));
  }
  return tokens;
}

}  // namespace

std::unique_ptr<SqlCondition> SqlCondition::Compile(const Spec& spec) {
  return std::unique_ptr<SqlCondition>(
      ArrowModuleFunction<SqlCondition*(const Spec&)>("WharfCompileCondition")(spec));
}

std::vector<std::string> NamesIn(std::string_view sql) {
  std::vector<std::string> names;
  for (const std::string_view token : Tokens(sql)) {
    if (token.starts_with('"') && token.size() > 1)
      names.push_back(ReplaceAll(token.substr(1, token.size() - 2), "\"\"", "\""));
    if (IsWordPart(token.front())) names.emplace_back(token);
  }
  return names;
}

std::vector<std::string> Conjuncts(std::string_view sql) {
  // Comments and other kinds of quoting could hide an OR.
  if (sql.contains("--") || sql.contains("/*") ||
      sql.find_first_of("$\\") != std::string_view::npos)
    return {std::string(sql)};
  std::vector<std::string> parts(1);
  int depth = 0;
  bool in_between = false;
  for (const std::string_view token : Tokens(sql)) {
    const std::string word = LowerAscii(token);
    if (word == "(" || word == "[" || word == "{" || word == "case") ++depth;
    if (word == ")" || word == "]" || word == "}" || word == "end") --depth;
    if (depth < 0 || (depth == 0 && word == "or")) return {std::string(sql)};
    in_between |= depth == 0 && word == "between";
    if (depth == 0 && word == "and" && !std::exchange(in_between, false)) {
      parts.emplace_back();
    } else {
      parts.back() += token;
    }
  }
  return parts;
}

}  // namespace wharf
