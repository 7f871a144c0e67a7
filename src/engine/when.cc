#include "engine/when.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/strings.h"
#include "base/units.h"

namespace wharf {
namespace {

using Spelled = std::pair<std::string_view, std::string_view>;

// The longer of two that start alike comes first.
constexpr auto kInfixes = std::to_array<Spelled>({{"&&", "AND"},
                                                  {"||", "OR"},
                                                  {"==", "="},
                                                  {"!=", "<>"},
                                                  {"<>", "<>"},
                                                  {"<=", "<="},
                                                  {">=", ">="},
                                                  {"<", "<"},
                                                  {">", ">"},
                                                  {"=", "="},
                                                  {"+", "+"},
                                                  {"-", "-"}});
constexpr auto kPrefixes = std::to_array<Spelled>({{"!", "NOT"}, {"-", "-"}});
constexpr auto kConstants = std::to_array<Spelled>(
    {{"now()", "now()"}, {"today()", "today()"}, {"true", "true"}, {"false", "false"}});

bool IsNamePart(char c) {
  return IsLetter(c) || IsDigit(c) || c == '_' || static_cast<unsigned char>(c) >= 0x80;
}

/// The operators bind as SQL's do, so it is enough to see that values and operators take turns.
class Translator {
 public:
  Translator(std::string_view expression, std::optional<int64_t> job_start)
      : rest_(expression), job_start_(job_start) {}

  std::string Translate() {
    Expression(0);
    if (!rest_.empty()) throw Expected("an operator");
    return Join(sql_, " ");
  }

 private:
  void Expression(int depth) {
    constexpr int kDeepest = 64;
    if (depth > kDeepest) throw Error(Code::kUsage, "--when is nested too deeply");
    do {
      while (TakeOneOf(kPrefixes)) {
      }
      if (Take({"(", "("})) {
        Expression(depth + 1);
        if (!Take({")", ")"})) throw Expected("a closing bracket");
      } else if (!TakeOneOf(kConstants)) {
        sql_.push_back(Value());
      }
    } while (TakeOneOf(kInfixes));
  }

  std::string Value() {
    for (const std::string_view name : {"§jobStartTime", "$jobStartTime"}) {
      if (!EqualsIgnoringAsciiCase(rest_.substr(0, name.size()), name)) continue;
      if (!job_start_)
        throw Error(Code::kUsage, "--when: only the sheet of a workbook has a job start time");
      rest_.remove_prefix(name.size());
      return fmt::format("to_timestamp({})", *job_start_);
    }
    if (rest_.starts_with('#')) {
      rest_.remove_prefix(1);
      const std::string name = StartsQuoted() ? QuotedText() : std::string(TakeWhile(IsNamePart));
      if (name.empty()) throw Expected("a column's name");
      return Enclose(name, '"');
    }
    if (StartsQuoted()) return Enclose(QuotedText(), '\'');
    const std::string_view start = rest_;
    std::string number(TakeWhile([](char c) { return IsDigit(c) || c == '.'; }));
    const std::string unit(TakeWhile(IsLetter));
    const auto duration = ParseDuration(number + unit);
    if (!number.empty() && unit.empty() && std::ranges::count(number, '.') <= 1) return number;
    if (!number.empty() && duration) return fmt::format("to_milliseconds({})", duration->count());
    rest_ = start;
    throw Expected("a value");
  }

  bool StartsQuoted() const { return rest_.starts_with('\'') || rest_.starts_with('"'); }

  /// A doubled quote stands for itself.
  std::string QuotedText() {
    const char quote = rest_.front();
    std::vector<std::string> pieces;
    while (rest_.starts_with(quote)) {
      const size_t end = rest_.find(quote, 1);
      if (end == std::string_view::npos) throw Expected("a closing quote");
      pieces.emplace_back(rest_.substr(1, end - 1));
      rest_.remove_prefix(end + 1);
    }
    return Join(pieces, std::string(1, quote));
  }

  std::string_view TakeWhile(bool (*belongs)(char)) {
    const std::string_view taken(rest_.begin(), std::ranges::find_if_not(rest_, belongs));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  bool Take(const Spelled& token) {
    TakeWhile([](char c) { return IsBlank(c) || c == '\n' || c == '\r'; });
    if (!EqualsIgnoringAsciiCase(rest_.substr(0, token.first.size()), token.first)) return false;
    rest_.remove_prefix(token.first.size());
    sql_.emplace_back(token.second);
    return true;
  }

  bool TakeOneOf(std::span<const Spelled> tokens) {
    return std::ranges::any_of(tokens, [&](const Spelled& token) { return Take(token); });
  }

  Error Expected(std::string_view what) const {
    return Error(Code::kUsage, "--when needs {} {}", what,
                 rest_.empty() ? "at its end" : "before " + Quoted(rest_))
        .Hint("write it as in \"#at <= NOW()-2h && !(#status == 'open')\"");
  }

  std::string_view rest_;
  std::optional<int64_t> job_start_;
  std::vector<std::string> sql_;
};

}  // namespace

std::string WhenAsSql(std::string_view expression, std::optional<int64_t> job_start) {
  return Translator(expression, job_start).Translate();
}

}  // namespace wharf
