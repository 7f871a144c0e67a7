#include "server/call.h"

#include "base/units.h"

namespace wharf::server {

const Caller& Call::caller() const {
  if (!signed_in)
    throw Error(Code::kInternal, "the operation needs a user, but openapi.yaml says otherwise");
  return *signed_in;
}

int64_t Call::PageSize() const {
  constexpr int64_t kUsual = 50;
  constexpr int64_t kMost = 1000;
  const int64_t limit = CountOf(parameters, "limit", kUsual);
  if (limit < 1 || limit > kMost) throw Error(Code::kUsage, "limit must be from 1 to {}", kMost);
  return limit;
}

void Call::ReadBody(uint64_t most, const std::function<void(std::string_view)>& take) const {
  if (request.Header("content-type").starts_with("multipart/"))
    throw HttpError(415, Error(Code::kUsage, "send the content itself as the body, not a form"));
  bool is_too_long = ParseCount(request.Header("content-length")).value_or(0) > most;
  uint64_t size = 0;
  const bool is_whole = !is_too_long && request.read_body([&](std::string_view bytes) {
    size += bytes.size();
    is_too_long = size > most;
    if (!is_too_long) take(bytes);
    return !is_too_long;
  });
  if (is_too_long)
    throw HttpError(413, Error(Code::kLimit, "the body can have up to {}", Counted(most, "byte")));
  if (!is_whole)
    throw HttpError(
        400, Error(Code::kUsage, "the body is cut off, or in an encoding that is not supported"));
}

std::string Call::Text(uint64_t most) const {
  std::string text;
  ReadBody(most, [&](std::string_view bytes) { text += bytes; });
  return text;
}

Json Call::AnyBody() const {
  const std::string text = Text(kMiB);
  try {
    return text.empty() ? Json::object() : ParseJson(text);
  } catch (const Error& error) {
    throw HttpError(400, error);
  }
}

Json Call::Body(std::initializer_list<std::string_view> fields) const {
  Json body = AnyBody();
  RequireOnly(body, fields, "the body");
  return body;
}

Response JsonResponse(const Json& json, int status) {
  return {status, "application/json", ToText(json)};
}

Response Verdict(const std::function<void()>& attempt) {
  try {
    attempt();
    return JsonResponse({{"status", "ok"}});
  } catch (const Error& error) {
    return JsonResponse({{"status", "failed"}, {"error", ErrorAsJson(error)}});
  }
}

}  // namespace wharf::server
