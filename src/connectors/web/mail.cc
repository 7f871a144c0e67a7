#include "connectors/web/mail.h"

#include <fmt/chrono.h>
#include <simdutf.h>

#include <algorithm>
#include <array>
#include <memory>

#include "base/cancel.h"
#include "base/error.h"
#include "base/random_id.h"
#include "base/strings.h"
#include "connectors/web/curl.h"

namespace wharf::web {
namespace {

/// Lines of base64 of up to `bytes` each, which cut no character in two.
std::vector<std::string> Base64Lines(std::string_view text, size_t bytes) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    size_t size = std::min(bytes, text.size());
    while (size < text.size() && size > 3 && (text[size] & 0xC0) == 0x80) --size;
    std::string& line = lines.emplace_back(simdutf::base64_length_from_binary(size), '=');
    simdutf::binary_to_base64(text.data(), size, line.data());
    text.remove_prefix(size);
  }
  return lines;
}

std::string Message(const Mail& mail) {
  const std::string text = ReplaceAll(mail.body, "\n", "\r\n");
  std::string encoded(simdutf::base64_length_from_binary(text.size()), '=');
  simdutf::binary_to_base64(text.data(), text.size(), encoded.data());
  std::string message = fmt::format(
      "From: {0}\r\nTo: {1}\r\nSubject: =?UTF-8?B?{2}?=\r\nDate: {3:%a, %d %b %Y %T} +0000\r\n"
      "Message-ID: <{4}.{0}>\r\nAuto-Submitted: auto-generated\r\nMIME-Version: 1.0\r\n"
      "Content-Type: text/plain; charset=UTF-8\r\nContent-Transfer-Encoding: base64\r\n\r\n",
      mail.from, mail.to, Join(Base64Lines(mail.subject, 39), "?=\r\n =?UTF-8?B?"),
      std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()), RandomId());
  constexpr size_t kLine = 76;
  for (size_t at = 0; at < encoded.size(); at += kLine)
    message += encoded.substr(at, kLine) + "\r\n";
  return message;
}

size_t GiveMessage(char* out, size_t /*one*/, size_t room, void* unsent) {
  auto& rest = *static_cast<std::string_view*>(unsent);
  const size_t count = rest.copy(out, room);
  rest.remove_prefix(count);
  return count;
}

int GivesUp(void* /*none*/, curl_off_t /*to_receive*/, curl_off_t /*received*/,
            curl_off_t /*to_send*/, curl_off_t /*sent*/) {
  return static_cast<int>(StopRequested());
}

}  // namespace

bool IsMailAddress(std::string_view text) {
  const auto is_plain = [](char c) {
    return IsLetter(c) || IsDigit(c) || std::string_view("@.-_+'=").contains(c);
  };
  return std::ranges::all_of(text, is_plain) && std::ranges::count(text, '@') == 1 &&
         !text.starts_with('@') && !text.ends_with('@');
}

void SendMail(const MailServer& server, const Mail& mail) {
  const Curl& curl = LoadCurl();
  const std::string message = Message(mail);
  std::string_view unsent = message;
  std::array<char, CURL_ERROR_SIZE> fault{};
  const std::unique_ptr<curl_slist, decltype(curl.free_list)> to(
      curl.append(nullptr, mail.to.c_str()), curl.free_list);
  const std::unique_ptr<CURL, decltype(curl.destroy)> handle(curl.create(), curl.destroy);
  const auto set = [&](CURLoption option, auto value) { curl.set(handle.get(), option, value); };
  set(CURLOPT_URL, server.url.c_str());
  set(CURLOPT_PROTOCOLS_STR, "smtp,smtps");
  set(CURLOPT_USE_SSL, int64_t{server.user.empty() ? CURLUSESSL_TRY : CURLUSESSL_ALL});
  if (!server.user.empty()) {
    set(CURLOPT_USERNAME, server.user.c_str());
    set(CURLOPT_PASSWORD, server.password.c_str());
  }
  if (!server.authorities.empty()) set(CURLOPT_CAINFO, server.authorities.c_str());
  set(CURLOPT_MAIL_FROM, mail.from.c_str());
  set(CURLOPT_MAIL_RCPT, to.get());
  set(CURLOPT_UPLOAD, 1L);
  set(CURLOPT_READFUNCTION, GiveMessage);
  set(CURLOPT_READDATA, &unsent);
  set(CURLOPT_NOPROGRESS, 0L);
  set(CURLOPT_XFERINFOFUNCTION, GivesUp);
  set(CURLOPT_TIMEOUT, 30L);
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_ERRORBUFFER, fault.data());
  if (curl.perform(handle.get()) != CURLE_OK) throw Error(Code::kUnavailable, "{}", fault.data());
}

}  // namespace wharf::web
