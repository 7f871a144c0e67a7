#include "qubole/moment.h"

#include <quickjs/quickjs.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/error.h"
#include "base/strings.h"
#include "qubole/macro_time.h"

namespace wharf::qubole {
namespace {

JSClassID MomentClass() {
  static const JSClassID kId = [] {
    JSClassID id = 0;
    return JS_NewClassID(&id);
  }();
  return kId;
}

MacroTime* TimeOf(JSValue value) {
  return static_cast<MacroTime*>(JS_GetOpaque(value, MomentClass()));
}

JSValue NewMoment(JSContext* context, const MacroTime& time) {
  const JSValue object = JS_NewObjectClass(context, static_cast<int>(MomentClass()));
  if (JS_IsException(object) == 0) JS_SetOpaque(object, new MacroTime(time));
  return object;
}

/// One call from JavaScript.
struct Call {
  JSContext* context;
  JSValue self;
  std::span<const JSValue> arguments;
  std::string_view name;

  MacroTime& time() const {
    if (TimeOf(self) == nullptr) throw Error(Code::kUsage, "it needs a moment");
    return *TimeOf(self);
  }
  JSValue Self() const { return JS_DupValue(context, self); }
  JSValue Result(const std::string& text) const {
    return JS_NewStringLen(context, text.data(), text.size());
  }
  JSValue Result(int64_t number) const { return JS_NewInt64(context, number); }

  bool IsText(size_t index) const {
    return index < arguments.size() && JS_IsString(arguments[index]) != 0;
  }
  std::string Text(size_t index) const {
    const char* const bytes = IsText(index) ? JS_ToCString(context, arguments[index]) : nullptr;
    if (bytes == nullptr) throw Error(Code::kUsage, "argument {} must be a text", index + 1);
    std::string text = bytes;
    JS_FreeCString(context, bytes);
    return text;
  }
  double Number(size_t index) const {
    double number = NAN;
    if (index >= arguments.size() || JS_ToFloat64(context, &number, arguments[index]) != 0 ||
        std::isnan(number))
      throw Error(Code::kUsage, "argument {} must be a number", index + 1);
    return number;
  }
};

JSValue Create(const Call& call) {
  const Time now = *static_cast<const Time*>(JS_GetContextOpaque(call.context));
  if (call.arguments.empty()) return NewMoment(call.context, {now});
  if (const MacroTime* other = TimeOf(call.arguments.front()))
    return NewMoment(call.context, call.name == "utc" ? MacroTime{other->time} : *other);
  if ((call.IsText(0) || call.IsText(1)) && call.name != "unix") {
    const std::string text = call.IsText(0) ? call.Text(0) : fmt::format("{:.0f}", call.Number(0));
    return NewMoment(call.context, MacroTime::Parse(text, call.IsText(1) ? call.Text(1) : "", now));
  }
  MacroTime time;
  time.Add(call.Number(0), call.name == "unix" ? "s" : "ms");
  return NewMoment(call.context, time);
}

/// Moment 2.6 has the unit first, and takes it second too.
JSValue Shift(const Call& call) {
  const size_t unit = call.IsText(0) && std::ranges::all_of(call.Text(0), IsLetter) ? 0 : 1;
  call.time().Add((call.name == "add" ? 1 : -1) * call.Number(1 - unit), call.Text(unit));
  return call.Self();
}

JSValue Field(const Call& call) {
  if (call.arguments.empty()) return call.Result(call.time().Get(call.name));
  call.time().Set(call.name, call.Number(0));
  return call.Self();
}

/// As a number, the `zone` counts minutes behind UTC, and a small one hours.
JSValue Offset(const Call& call) {
  const int sign = call.name == "zone" ? -1 : 1;
  if (call.arguments.empty()) return call.Result(sign * call.time().offset.count());
  double minutes = 0;
  if (call.IsText(0)) {
    const std::string text = call.Text(0);
    minutes =
        -static_cast<double>(
            MacroTime::Parse("1970-01-01T00:00:00" + text, "").time.time_since_epoch().count()) /
        60'000;
  } else {
    minutes = sign * call.Number(0) * (std::abs(call.Number(0)) < 16 ? 60 : 1);
  }
  if (std::abs(minutes) > 24 * 60) throw Error(Code::kUsage, "that is no offset from UTC");
  call.time().offset = std::chrono::minutes(std::lround(minutes));
  return call.Self();
}

struct Method {
  /// With spaces between them.
  std::string_view names;
  JSValue (*run)(const Call&);
};

constexpr auto kMethods = std::to_array<Method>({
    {"clone", [](const Call& call) { return NewMoment(call.context, call.time()); }},
    {"add subtract", Shift},
    {"startOf endOf",
     [](const Call& call) {
       call.name == "startOf" ? call.time().StartOf(call.Text(0)) : call.time().EndOf(call.Text(0));
       return call.Self();
     }},
    {"year month date day hour hours minute minutes second seconds millisecond milliseconds",
     Field},
    {"zone utcOffset", Offset},
    {"utc local",
     [](const Call& call) {
       call.time().offset = {};
       return call.Self();
     }},
    {"format",
     [](const Call& call) {
       return call.Result(
           call.time().Format(call.arguments.empty() ? "YYYY-MM-DDTHH:mm:ssZ" : call.Text(0)));
     }},
    {"strftime", [](const Call& call) { return call.Result(call.time().Strftime(call.Text(0))); }},
    {"toString",
     [](const Call& call) {
       return call.Result(call.time().Format("ddd MMM DD YYYY HH:mm:ss [GMT]ZZ"));
     }},
    {"toISOString toJSON", [](const Call& call) { return call.Result(IsoTime(call.time().time)); }},
    {"valueOf",
     [](const Call& call) { return call.Result(call.time().time.time_since_epoch().count()); }},
    {"unix",
     [](const Call& call) {
       return call.Result(
           std::chrono::floor<std::chrono::seconds>(call.time().time).time_since_epoch().count());
     }},
});

/// `magic` is the index of a method, or one past them for `Create`. `data` is the name that was
/// called.
JSValue Dispatch(JSContext* context, JSValue self, int count, JSValue* values, int magic,
                 JSValue* data) {
  std::string name;
  try {
    name = Call{context, self, {data, 1}}.Text(0);
    const Call call = {context, self, {values, static_cast<size_t>(count)}, name};
    return std::cmp_less(magic, kMethods.size()) ? kMethods.at(magic).run(call) : Create(call);
  } catch (const std::exception& error) {
    return JS_ThrowTypeError(context, "%s: %s", name.c_str(), error.what());
  }
}

/// Returns the function, which `holder` owns.
JSValue Define(JSContext* context, JSValue holder, const std::string& name, size_t method) {
  JSValue text = JS_NewString(context, name.c_str());
  const JSValue function =
      JS_NewCFunctionData(context, Dispatch, 0, static_cast<int>(method), 1, &text);
  JS_FreeValue(context, text);
  JS_SetPropertyStr(context, holder, name.c_str(), function);
  return function;
}

}  // namespace

void AddMoment(JSContext* context, const Time& now) {
  JS_SetContextOpaque(context, const_cast<Time*>(&now));
  const JSClassDef definition = {
      .class_name = "Moment",
      .finalizer = [](JSRuntime* /*runtime*/, JSValue value) { delete TimeOf(value); }};
  JS_NewClass(JS_GetRuntime(context), MomentClass(), &definition);
  const JSValue prototype = JS_NewObject(context);
  for (size_t i = 0; i < kMethods.size(); ++i) {
    for (const std::string& name : Split(kMethods[i].names, ' '))
      Define(context, prototype, name, i);
  }
  JS_SetClassProto(context, MomentClass(), prototype);

  const JSValue global = JS_GetGlobalObject(context);
  const JSValue moment = Define(context, global, "moment", kMethods.size());
  for (const char* name : {"utc", "unix"}) Define(context, moment, name, kMethods.size());
  JS_SetPropertyStr(context, global, "Qubole_nominal_time", NewMoment(context, {now}));
  JS_SetPropertyStr(context, global, "Qubole_nominal_time_iso",
                    JS_NewString(context, IsoTime(now).c_str()));
  JS_FreeValue(context, global);
}

}  // namespace wharf::qubole
