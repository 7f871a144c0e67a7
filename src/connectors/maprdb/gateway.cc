#include "connectors/maprdb/gateway.h"

#include <nlohmann/json.hpp>

#include <bit>

#include "base/strings.h"
#include "connectors/maprdb/documents.h"

namespace wharf::maprdb {
namespace {

using Json = nlohmann::json;
using Effect = web::Request::Effect;

constexpr std::string_view kRestPort = "8243";
constexpr size_t kPageDocuments = 5000;

/// A field of a protocol buffer that holds bytes.
std::string BytesField(int number, std::string_view bytes) {
  std::string field(1, static_cast<char>(number << 3 | 2));
  size_t size = bytes.size();
  for (; size >= 0x80; size >>= 7) field += static_cast<char>(size | 0x80);
  return field.append(1, static_cast<char>(size)).append(bytes);
}

/// The code within the `error` that a reply's frame starts with. Both are field 1, and absent for
/// 0.
uint32_t ErrorCodeIn(std::string_view frame) {
  constexpr size_t kFrameHeader = 5;
  size_t at = kFrameHeader;
  const auto varint = [&] {
    uint32_t value = 0;
    for (int shift = 0; at < frame.size() && shift < 32; shift += 7) {
      value |= static_cast<uint32_t>(frame[at] & 0x7F) << shift;
      if ((frame[at++] & 0x80) == 0) break;
    }
    return value;
  };
  const uint32_t error_tag = varint();
  const uint32_t error_size = varint();
  const uint32_t code_tag = varint();
  return error_tag == (1 << 3 | 2) && error_size > 0 && code_tag == 1 << 3 ? varint() : 0;
}

}  // namespace

Gateway::Gateway(const web::Address& address, const ExportRequest& request)
    : address_(address),
      path_("/" + Join(address.path, "/")),
      url_(address.Origin(kRestPort) + "/api/v2/table/" + PercentEncode(path_, "-_.")),
      client_("MapR-DB", address, request) {
  client_.Use(
      {.sign_in = [this] { return SignIn(); },
       .have_expired = [](const web::Response& response) { return response.status == 401; }});
}

std::string Gateway::Name() const { return "maprdb://" + LowerAscii(address_.host) + path_; }

std::string Gateway::BasicLogin() const {
  return IdAsJson(kBinaryId + address_.user + ":" + address_.password).front().get<std::string>();
}

std::string Gateway::SignIn() {
  if (address_.user.empty())
    throw Error(Code::kUsage, "MapR-DB needs a user")
        .Hint("put the name before an @ in the URL, and pass --password-file");
  const web::Response response =
      client_.SendAnonymously({"POST",
                               address_.Origin(kRestPort) + "/auth/v2/token",
                               Effect::kNone,
                               {"Authorization: Basic " + BasicLogin()}});
  Json reply = Json::parse(response.body, nullptr, false);
  if (response.IsSuccess() && reply.is_object() && reply["token"].is_string())
    return "Authorization: Bearer " + reply["token"].get<std::string>();
  throw Error(Code::kIo, "cannot sign in to {} as {}: HTTP {}", address_.Origin(kRestPort),
              Quoted(address_.user), response.status);
}

web::Response Gateway::Call(const web::Request& request, int64_t also_fine) {
  web::Response response = client_.Send(request);
  if (response.IsSuccess() || response.status == also_fine) return response;
  throw Error(Code::kDatabase, "MapR-DB answered HTTP {} {}", response.status,
              web::Excerpt(response.body));
}

bool Gateway::Exists() { return Call({"GET", url_ + "?fields=_id&limit=1"}, 404).IsSuccess(); }

void Gateway::Create() {
  try {
    // libcurl itself repeats a request whose connection has died, and then finds the table.
    Call({"PUT", url_, Effect::kRepeatable}, 409);
  } catch (const web::ReplyLost& lost) {
    if (!Exists()) throw Error(Code::kUnavailable, "{}", lost.what());
  }
}

void Gateway::Drop() { Call({"DELETE", url_, Effect::kRepeatable}, 404); }

void Gateway::Put(std::string_view documents) {
  Call({"POST",
        url_ + "?mode=insertOrReplace",
        Effect::kRepeatable,
        {"Content-Type: application/json"},
        documents});
}

void Gateway::Delete(std::string_view id) {
  if (id.front() == kBinaryId) return DeleteByGrpc(id);
  Call({"DELETE", url_ + "/document/" + PercentEncode(id.substr(1), "-_"), Effect::kRepeatable},
       404);
}

/// A REST path can only name an `_id` that is text.
void Gateway::DeleteByGrpc(std::string_view id) {
  constexpr std::string_view kAsJson = "\x10\x01";
  constexpr uint32_t kDocumentMissing = 281;
  const std::string message =
      BytesField(1, path_).append(kAsJson) + BytesField(4, Json{{kIdField, IdAsJson(id)}}.dump());
  const auto size =
      std::bit_cast<std::array<char, 4>>(std::byteswap(static_cast<uint32_t>(message.size())));
  const std::string frame = std::string(1, '\0').append_range(size) + message;
  const web::Address grpc = {.host = address_.HostWithoutPort(), .is_plain = address_.is_plain};
  const web::Response response = client_.SendAnonymously(
      {.method = "POST",
       .url = grpc.Origin(PercentEncode(address_.Setting("grpc_port", "5678"))) +
              "/com.mapr.data.db.MapRDbServer/Delete",
       .effect = Effect::kRepeatable,
       .headers = {"Content-Type: application/grpc", "TE: trailers",
                   "Authorization: basic " + BasicLogin()},
       .body = frame,
       .is_grpc = true});
  if (response.Header("grpc-status") != "0")
    throw Error(Code::kDatabase, "MapR-DB answered gRPC status {} {}",
                response.Header("grpc-status"),
                web::Excerpt(PercentDecode(response.Header("grpc-message"))));
  if (const uint32_t code = ErrorCodeIn(response.body); code != 0 && code != kDocumentMissing)
    throw Error(Code::kDatabase, "MapR-DB refused a delete with the code {}", code);
}

void Gateway::Scan(bool ids_only, const std::function<void(const Json&)>& take) {
  // A gateway may give fewer than were asked for, so only an empty page is the last.
  for (std::string after;;) {
    const Json page = Json::parse(Call({"GET", fmt::format("{}?limit={}{}{}", url_, kPageDocuments,
                                                           ids_only ? "&fields=_id" : "", after)})
                                      .body,
                                  nullptr, false);
    if (!page.is_object() || !page.contains("DocumentStream"))
      throw Error(Code::kUnavailable, "MapR-DB has sent a page that is cut off");
    const Json& documents = page["DocumentStream"];
    if (documents.empty()) return;
    for (const Json& document : documents) take(document);
    after = "&condition=" +
            PercentEncode(Json{{"$gt", {{kIdField, documents.back().at(kIdField)}}}}.dump());
  }
}

}  // namespace wharf::maprdb
