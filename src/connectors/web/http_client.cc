#include "connectors/web/http_client.h"

#include <algorithm>

#include "base/cancel.h"
#include "base/secrets.h"
#include "base/strings.h"
#include "base/units.h"

namespace wharf::web {
namespace {

using namespace std::chrono_literals;
using Effect = Request::Effect;

constexpr uint64_t kQuickTries = 4;
constexpr int kMostRedirects = 5;
/// How long a service may ask one request to wait, in all.
constexpr std::chrono::seconds kMostThrottled = 2h;

std::chrono::milliseconds PatienceOf(const Address& address) {
  const auto patience = ParseDuration(address.Setting("timeout", "5m"));
  if (!patience) throw Error(Code::kUsage, "the URL's timeout must be a duration, such as 5m");
  return *patience;
}

std::string OriginOf(const std::string& url) {
  return LowerAscii(url.substr(0, url.find_first_of("/?", url.find("://") + 3)));
}

}  // namespace

HttpClient::HttpClient(std::string name, const Address& address, const ExportRequest& request)
    : name_(std::move(name)),
      request_(request),
      exchanger_(address.Setting("ca"), PatienceOf(address)) {}

Response HttpClient::Send(Request request) {
  if (authorization_.empty()) authorization_ = credentials_.sign_in();
  request.headers.push_back(authorization_);
  Response response = Persist(request);
  if (!credentials_.have_expired(response)) return response;
  authorization_.clear();
  request.headers.back() = authorization_ = credentials_.sign_in();
  return Persist(request);
}

Response HttpClient::SendInParting(Request request) {
  request.headers.push_back(authorization_);
  return exchanger_.Exchange(request, 2s).response;
}

Response HttpClient::Persist(Request request) {
  // Set once a try may have had its effect.
  std::string doubt;
  std::chrono::seconds throttled{};
  int redirects = 0;
  try {
    for (uint64_t tries = 1;;) {
      ThrowIfStopRequested();
      Exchanger::Outcome outcome =
          exchanger_.Exchange(request, request.effect == Effect::kNone ? 0s : 10s);
      const int64_t status = outcome.response.status;
      if (!outcome.redirect.empty() && status != 303 && ++redirects <= kMostRedirects) {
        FollowRedirect(outcome.redirect, request);
        continue;
      }
      const bool is_turned_away = status == 429 || status == 503;
      if (status != 0 && status < 500 && !is_turned_away) {
        // A refusal may be due to what the earlier try did.
        if (doubt.empty() || outcome.response.IsSuccess() || request.method == "DELETE" ||
            status == 401 || status == 403)
          return std::move(outcome.response);
        break;
      }
      const std::string fault = status == 0
                                    ? fmt::format("no reply from {}: {}", name_, outcome.fault)
                                    : fmt::format("{} answered HTTP {} {}", name_, status,
                                                  Excerpt(outcome.response.body));
      if (outcome.was_sent && !is_turned_away && request.effect != Effect::kNone) doubt = fault;
      if (!doubt.empty() && request.effect == Effect::kOnce) break;
      if (!outcome.may_pass)
        throw Error(Code::kIo, "{}", fault)
            .Hint("name a private authority's certificate with ?ca=FILE");
      const std::optional<uint64_t> asked = ParseCount(outcome.response.Header("retry-after"));
      const std::chrono::seconds wait(std::clamp<uint64_t>(asked.value_or(0), 1, UINT32_MAX));
      if (is_turned_away && asked && throttled + wait <= kMostThrottled) {
        throttled += wait;
        Pause(wait);
      } else if (!AwaitRetry(request, tries++)) {
        throw Error(Code::kUnavailable, "{}", fault);
      }
    }
  } catch (const Error&) {
    if (doubt.empty()) throw;
  }
  throw ReplyLost(doubt);
}

bool HttpClient::AwaitRetry(const Request& request, uint64_t tries) const {
  if (tries < kQuickTries) {
    Pause(
        std::min<std::chrono::milliseconds>(request_.retry_delay, 250ms * (1 << 2 * (tries - 1))));
    return true;
  }
  // Until the target is touched, --retry repeats the whole run instead.
  if (request.effect == Effect::kNone || tries >= kQuickTries + request_.retries) return false;
  Pause(request_.retry_delay);
  return true;
}

void HttpClient::FollowRedirect(const std::string& to, Request& request) const {
  if (OriginOf(to) != OriginOf(request.url)) {
    throw Error(Code::kRefused, "{} redirects to {}, which the target's URL does not name", name_,
                MaskSecrets(OriginOf(to)))
        .Hint("if that is the right server, put it in the URL");
  }
  request.url = to;
}

std::string Excerpt(std::string_view text) {
  constexpr size_t kLongest = 300;
  std::string line = MaskSecrets(text.substr(0, kLongest));
  std::ranges::replace_if(line, [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
  return line;
}

}  // namespace wharf::web
