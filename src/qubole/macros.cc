#include "qubole/macros.h"

#include <quickjs/quickjs.h>

#include <algorithm>
#include <ctime>
#include <memory>

#include "base/strings.h"
#include "base/units.h"
#include "qubole/moment.h"

namespace wharf::qubole {
namespace {

constexpr size_t kLongestValue = 64 * kKiB;

/// JavaScript with its standard objects and `moment`, none of which reaches outside.
class Interpreter {
 public:
  explicit Interpreter(Time now) : now_(now) {
    JS_SetInterruptHandler(
        runtime_.get(),
        [](JSRuntime* /*runtime*/, void* deadline) {
          return static_cast<int>(std::clock() > *static_cast<std::clock_t*>(deadline));
        },
        &deadline_);
    AddMoment(context_.get(), now_);
    JS_SetMemoryLimit(runtime_.get(), 32 * kMiB);
  }

  /// Later expressions see the value under `name`.
  std::string Assign(const std::string& name, const std::string& expression) {
    const std::string script = fmt::format(
        "var {0} = {1}\n;{0} === undefined ? undefined : String({0})", name, expression);
    const JSValue value =
        JS_Eval(context_.get(), script.c_str(), script.size(), "macro", JS_EVAL_TYPE_GLOBAL);
    if (JS_IsUndefined(value) != 0) throw Error(Code::kUsage, "it has no value");
    if (JS_IsException(value) == 0) return Take(value);
    if (std::clock() > deadline_) throw Error(Code::kUsage, "it has taken over a second");
    const std::string why = Take(JS_GetException(context_.get()));
    throw Error(Code::kUsage, "{}", why == "null" ? "out of memory" : why);
  }

 private:
  std::string Take(JSValue value) const {
    size_t size = 0;
    const char* const bytes = JS_ToCStringLen(context_.get(), &size, value);
    const bool fits = bytes != nullptr && size <= kLongestValue;
    std::string text = fits ? std::string(bytes, size) : "";
    JS_FreeCString(context_.get(), bytes);
    JS_FreeValue(context_.get(), value);
    if (!fits) throw Error(Code::kUsage, "its value is no text of up to 64 KiB");
    return text;
  }

  Time now_;
  std::clock_t deadline_ = std::clock() + CLOCKS_PER_SEC;
  std::unique_ptr<JSRuntime, decltype(&JS_FreeRuntime)> runtime_{JS_NewRuntime(), JS_FreeRuntime};
  std::unique_ptr<JSContext, decltype(&JS_FreeContext)> context_{JS_NewContext(runtime_.get()),
                                                                 JS_FreeContext};
};

bool IsIdentifier(std::string_view name) {
  return !name.empty() && !IsDigit(name.front()) &&
         std::ranges::all_of(name, [](char c) { return IsLetter(c) || IsDigit(c) || c == '_'; });
}

}  // namespace

Json EvaluateMacros(const Json& macros, Time nominal_time) {
  constexpr size_t kMost = 200;
  Json list = macros.is_string() ? ParseJson(macros.get<std::string>()) : macros;
  if (list.is_object()) list = Json::array({list});
  if (!list.is_array() || !std::ranges::all_of(list, &Json::is_object))
    throw Error(Code::kUsage, R"(they must be a list, as in [{{"name": "expression"}}])");
  Interpreter interpreter(nominal_time);
  Json values = Json::object();
  for (const Json& entry : list) {
    for (const auto& macro : entry.items()) {
      const std::string& name = macro.key();
      if (!IsIdentifier(name))
        throw Error(Code::kUsage, "{} cannot be the name of one", Quoted(name));
      if (values.size() == kMost) throw Error(Code::kUsage, "there can be up to {}", kMost);
      values[name] =
          Within(name, [&] { return interpreter.Assign(name, ScalarText(macro.value(), "it")); });
    }
  }
  return values;
}

std::string Substitute(std::string_view text, const Json& values) {
  std::string result;
  while (true) {
    const size_t open = text.find('$');
    const size_t close = open == std::string_view::npos ? open : text.find('$', open + 1);
    if (close == std::string_view::npos) return result.append(text);
    const Json& value = MemberOf(values, text.substr(open + 1, close - open - 1));
    result += text.substr(0, value.is_null() ? close : open);
    if (!value.is_null()) result += ScalarText(value, "a macro");
    text.remove_prefix(value.is_null() ? close : close + 1);
    if (result.size() > kMiB)
      throw Error(Code::kUsage, "with its macros, a field can have up to 1 MiB");
  }
}

}  // namespace wharf::qubole
