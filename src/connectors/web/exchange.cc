#include "connectors/web/exchange.h"

#include <array>
#include <optional>

#include "base/cancel.h"
#include "base/error.h"
#include "base/settings.h"
#include "base/strings.h"
#include "base/units.h"
#include "connectors/web/curl.h"

namespace wharf::web {
namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t kLongestReply = 512 * kMiB;

/// What libcurl's callbacks share.
struct Transfer {
  Exchanger::Outcome outcome;
  std::chrono::milliseconds patience;
  std::chrono::seconds grace;
  curl_off_t moved = 0;
  Clock::time_point last_move = Clock::now();
  std::optional<Clock::time_point> stop_seen;

  static size_t TakeBody(char* bytes, size_t /*one*/, size_t size, void* self) {
    std::string& body = static_cast<Transfer*>(self)->outcome.response.body;
    return body.append(bytes, size).size() > kLongestReply ? 0 : size;
  }

  static size_t TakeHeader(char* bytes, size_t /*one*/, size_t size, void* self) {
    std::string_view line(bytes, size);
    line = line.substr(0, line.find_first_of("\r\n"));
    if (const size_t colon = line.find(':'); colon != std::string_view::npos)
      static_cast<Transfer*>(self)->outcome.response.headers[LowerAscii(line.substr(0, colon))] =
          Trim(line.substr(colon + 1));
    return size;
  }

  static int BeforeSending(void* self, char* /*server*/, char* /*client*/, int /*server_port*/,
                           int /*client_port*/) {
    static_cast<Transfer*>(self)->outcome.was_sent = true;
    return CURL_PREREQFUNC_OK;
  }

  static int GivesUp(void* self, curl_off_t /*to_receive*/, curl_off_t received,
                     curl_off_t /*to_send*/, curl_off_t sent) {
    auto& transfer = *static_cast<Transfer*>(self);
    const Clock::time_point now = Clock::now();
    if (std::exchange(transfer.moved, received + sent) != received + sent) transfer.last_move = now;
    if (!transfer.stop_seen && StopRequested()) transfer.stop_seen = now;
    return static_cast<int>(now - transfer.last_move > transfer.patience ||
                            (transfer.stop_seen && now - *transfer.stop_seen >= transfer.grace));
  }
};

}  // namespace

std::string Response::Header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

Exchanger::Exchanger(std::string authorities, std::chrono::milliseconds patience)
    : authorities_(authorities.empty() ? Variable("SSL_CERT_FILE") : std::move(authorities)),
      patience_(patience),
      handle_(LoadCurl().create(), LoadCurl().destroy) {
  if (handle_ == nullptr) throw std::bad_alloc();
}

Exchanger::Outcome Exchanger::Exchange(const Request& request, std::chrono::seconds grace) {
  const Curl& curl = LoadCurl();
  const auto set = [&](CURLoption option, auto value) { curl.set(handle_.get(), option, value); };
  const std::unique_ptr<curl_slist, decltype(curl.free_list)> headers(
      curl.append(nullptr, "Expect:"), curl.free_list);
  for (const std::string& header : request.headers) {
    if (header.find_first_of("\r\n") != std::string::npos)
      throw Error(Code::kIo, "the service has sent a token with a line break");
    curl.append(headers.get(), header.c_str());
  }
  Transfer transfer = {.patience = patience_, .grace = grace};
  std::array<char, CURL_ERROR_SIZE> fault{};

  curl.reset(handle_.get());
  set(CURLOPT_URL, request.url.c_str());
  set(CURLOPT_PROTOCOLS_STR, "http,https");
  set(CURLOPT_PATH_AS_IS, 1L);
  set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
  set(CURLOPT_HTTPHEADER, headers.get());
  set(CURLOPT_USERAGENT, "wharf");
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_ERRORBUFFER, fault.data());
  if (!authorities_.empty()) set(CURLOPT_CAINFO, authorities_.c_str());
  if (request.is_grpc) set(CURLOPT_HTTP_VERSION, int64_t{CURL_HTTP_VERSION_2_PRIOR_KNOWLEDGE});
  if (request.method != "GET" && request.method != "DELETE") {
    set(CURLOPT_POSTFIELDS, request.body.empty() ? "" : request.body.data());
    set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
  }
  // Where a connection that it has used before breaks, libcurl sends the request again by itself.
  if (request.effect == Request::Effect::kOnce) set(CURLOPT_FRESH_CONNECT, 1L);
  set(CURLOPT_NOPROGRESS, 0L);
  set(CURLOPT_WRITEFUNCTION, Transfer::TakeBody);
  set(CURLOPT_HEADERFUNCTION, Transfer::TakeHeader);
  set(CURLOPT_PREREQFUNCTION, Transfer::BeforeSending);
  set(CURLOPT_XFERINFOFUNCTION, Transfer::GivesUp);
  for (const CURLoption data :
       {CURLOPT_WRITEDATA, CURLOPT_HEADERDATA, CURLOPT_PREREQDATA, CURLOPT_XFERINFODATA})
    set(data, &transfer);

  const CURLcode code = curl.perform(handle_.get());
  Outcome& outcome = transfer.outcome;
  if (code == CURLE_OK) {
    const char* redirect = nullptr;
    curl.get(handle_.get(), CURLINFO_RESPONSE_CODE, &outcome.response.status);
    curl.get(handle_.get(), CURLINFO_REDIRECT_URL, &redirect);
    if (redirect != nullptr) outcome.redirect = redirect;
  } else {
    outcome.fault = code != CURLE_ABORTED_BY_CALLBACK ? fault.data()
                    : transfer.stop_seen              ? "the run was stopped"
                                                      : "it has stalled";
    outcome.may_pass = code != CURLE_PEER_FAILED_VERIFICATION && code != CURLE_SSL_CACERT_BADFILE &&
                       code != CURLE_URL_MALFORMAT && code != CURLE_WRITE_ERROR;
  }
  // It must not keep pointers into this call.
  curl.reset(handle_.get());
  return std::move(outcome);
}

}  // namespace wharf::web
