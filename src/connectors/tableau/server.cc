#include "connectors/tableau/server.h"

#include <fcntl.h>

#include <filesystem>

#include "base/cancel.h"
#include "base/file.h"
#include "base/random_id.h"
#include "base/strings.h"
#include "connectors/hyper/packaged.h"

namespace wharf::tableau {
namespace {

using namespace std::chrono_literals;
using Effect = web::Request::Effect;
using hyper::XmlAttribute;

constexpr uint64_t kUsualChunkBytes = 50 * kMiB;
/// By the stricter of Tableau's two statements.
constexpr uint64_t kMostChunks = 1000;
constexpr int kUploadTries = 3;
constexpr const char* kXml = "Content-Type: text/xml";

/// A `multipart/mixed` body.
struct Parts {
  std::string boundary = RandomId() + RandomId();
  std::string body;

  explicit Parts(std::string_view xml) {
    body = fmt::format(
        "--{}\r\nContent-Disposition: form-data; name=\"request_payload\"\r\nContent-Type: "
        "text/xml\r\n\r\n{}\r\n",
        boundary, xml);
  }

  void AddFile(std::string_view name, std::string_view file_name, const File& file, uint64_t offset,
               size_t size) {
    body += fmt::format(
        "--{}\r\nContent-Disposition: form-data; name=\"{}\"; filename=\"{}\"\r\nContent-Type: "
        "application/octet-stream\r\n\r\n",
        boundary, name, file_name);
    const size_t start = body.size();
    body.reserve(start + size + kKiB);
    body.resize(start + size);
    file.ReadAt(offset, std::span(body).subspan(start));
    body += "\r\n";
  }

  web::Request Finish(std::string method, std::string url, Effect effect) {
    body += fmt::format("--{}--\r\n", boundary);
    return {std::move(method),
            std::move(url),
            effect,
            {"Content-Type: multipart/mixed; boundary=" + boundary},
            body};
  }
};

Error Refusal(const web::Response& response) {
  const Element reply = Element::Parse(response.body);
  const Element& error = reply["error"];
  if (error.name.empty())
    return {Code::kDatabase, "Tableau answered HTTP {} {}", response.status,
            web::Excerpt(response.body)};
  return {Code::kDatabase, "Tableau: {} ({})",
          web::Excerpt(error["summary"].text + ": " + error["detail"].text),
          error.Attribute("code")};
}

Element Accepted(const web::Response& response) {
  if (!response.IsSuccess()) throw Refusal(response);
  return Element::Parse(response.body);
}

std::string JobOf(const Element& reply) {
  std::string job = reply["job"].Attribute("id");
  if (job.empty()) throw web::ReplyLost("Tableau's reply names no job");
  return job;
}

/// A new job already has the code of a failure, so only its time of completion counts.
std::optional<JobEnd> EndOf(const Element& reply) {
  const Element& job = reply["job"];
  if (job.Attribute("completedAt").empty()) return std::nullopt;
  const std::string code = job.Attribute("finishCode");
  std::string why = code == "2" ? "it was cancelled" : "it has failed";
  for (const Element& note : job["statusNotes"].children) why += ": " + note.Attribute("text");
  for (const Element& details : job.children)
    why += details["notes"].text.empty() ? "" : ": " + details["notes"].text;
  return JobEnd{code == "0" || code == "3", web::Excerpt(why)};
}

/// The id of the one that has the name: exactly, else ignoring case. Empty if there is none.
std::string Choose(std::span<const Element> found, const std::string& name) {
  std::string id;
  for (const Element& element : found) {
    if (element.Attribute("name") == name) return element.Attribute("id");
    if (FoldCase(element.Attribute("name")) == FoldCase(name)) id = element.Attribute("id");
  }
  return id;
}

}  // namespace

Server::Server(const web::Address& address, const ExportRequest& request)
    : address_(address),
      chunk_bytes_(request.chunk_bytes > 0 ? request.chunk_bytes : kUsualChunkBytes),
      client_("Tableau", address, request) {
  client_.Use(
      {.sign_in =
           [this] { return fresh_token_.empty() ? SignIn() : std::exchange(fresh_token_, ""); },
       .have_expired = [](const web::Response& response) { return response.status == 401; }});
}

Server::~Server() {
  try {
    if (client_.IsSignedIn())
      client_.SendInParting(
          {"POST", fmt::format("{}/api/{}/auth/signout", address_.Origin(), version_)});
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the session runs out.
  }
}

std::string Server::SignIn() {
  const std::string auth = address_.Setting("auth", "password");
  if (address_.user.empty() || address_.password.empty() ||
      (auth != "password" && auth != "token")) {
    throw Error(Code::kUsage,
                "Tableau needs a user and a password, or with ?auth=token a personal access "
                "token's name and secret")
        .Hint("put the name before an @ in the URL, and pass --password-file");
  }
  if (version_.empty()) {
    version_ = PercentEncode(
        Accepted(client_.SendAnonymously(
            {"GET", address_.Origin() + "/api/2.4/serverInfo"}))["serverInfo"]["restApiVersion"]
            .text,
        ".");
    if (version_.empty())
      throw Error(Code::kIo, "{} does not answer as Tableau does", address_.Origin());
  }
  const std::string body = fmt::format(
      "<tsRequest><credentials {}={} {}={}><site contentUrl={}/></credentials></tsRequest>",
      auth == "token" ? "personalAccessTokenName" : "name", XmlAttribute(address_.user),
      auth == "token" ? "personalAccessTokenSecret" : "password", XmlAttribute(address_.password),
      XmlAttribute(address_.Setting("site")));
  const web::Response response =
      client_.SendAnonymously({"POST",
                               fmt::format("{}/api/{}/auth/signin", address_.Origin(), version_),
                               Effect::kNone,
                               {kXml},
                               body});
  const Element reply = Element::Parse(response.body);
  // Its words could quote the request.
  if (!response.IsSuccess()) {
    throw Error(Code::kIo, "cannot sign in to {} as {}: HTTP {} {}", address_.Origin(),
                Quoted(address_.user), response.status,
                web::Excerpt(reply["error"].Attribute("code")))
        .Hint("check the password and ?site=; a personal access token needs ?auth=token");
  }
  site_ = PercentEncode(reply["credentials"]["site"].Attribute("id"), "-");
  return "X-Tableau-Auth: " + reply["credentials"].Attribute("token");
}

std::string Server::At(const std::string& path) {
  if (site_.empty()) fresh_token_ = SignIn();
  return fmt::format("{}/api/{}/sites/{}/{}", address_.Origin(), version_, site_, path);
}

Element Server::Call(const web::Request& request) { return Accepted(client_.Send(request)); }

std::vector<Element> Server::ListNamed(const std::string& kind, const std::string& name) {
  // A filter has no escapes for its own marks.
  const std::string filter = name.find_first_of(",:&[]*") == std::string::npos
                                 ? "&filter=name:eq:" + PercentEncode(name)
                                 : "";
  std::vector<Element> found;
  for (size_t page = 1;; ++page) {
    const Element reply =
        Call({"GET", At(fmt::format("{}?pageSize=1000&pageNumber={}{}", kind, page, filter))});
    found.append_range(reply[kind].children);
    if (reply[kind].children.empty() ||
        found.size() >= ParseCount(reply["pagination"].Attribute("totalAvailable")).value_or(0))
      return found;
  }
}

std::string Server::RequireProject(std::span<const std::string> path) {
  std::string id;
  for (const std::string& name : path) {
    std::vector<Element> found = ListNamed("projects", name);
    std::erase_if(
        found, [&](const Element& project) { return project.Attribute("parentProjectId") != id; });
    id = Choose(found, name);
    if (id.empty())
      throw Error(Code::kNotFound, "Tableau has no project {} that this user can see",
                  Quoted(Join(path, "/")))
          .Hint("name a project with all its parents");
  }
  return id;
}

std::string Server::RequireUser(const std::string& name) {
  std::string id = Choose(ListNamed("users", name), name);
  if (id.empty())
    throw Error(Code::kNotFound, "--owner names {}, who is no user of the site", Quoted(name));
  return id;
}

std::string Server::FindDataSource(const std::string& project, const std::string& name) {
  std::vector<Element> found = ListNamed("datasources", name);
  std::erase_if(
      found, [&](const Element& source) { return source["project"].Attribute("id") != project; });
  return Choose(found, name);
}

void Server::RequireUpdates() {
  At("");
  const std::vector<std::string> parts = Split(version_, '.');
  if (std::pair(ParseCount(parts.front()), ParseCount(parts.back())) >=
      std::pair(std::optional(3UL), std::optional(13UL)))
    return;
  throw Error(Code::kRefused,
              "changing some rows of a data source needs Tableau 2021.3 (REST API 3.13), and this "
              "server has {}",
              version_);
}

void Server::Upload(Payload& payload, bool for_update) {
  const uint64_t size = std::filesystem::file_size(payload.path);
  if (!for_update && size <= std::min(chunk_bytes_, kUsualChunkBytes)) return;
  if (size > kMostChunks * chunk_bytes_)
    throw Error(Code::kLimit, "the extract has {} bytes, which is more than {} chunks",
                FormatCount(size), FormatCount(kMostChunks))
        .Hint("raise --chunk-size");
  for (int tries = 1;; ++tries) {
    try {
      payload.session = UploadChunks(payload.path);
      return;
    } catch (const web::ReplyLost& lost) {
      // A chunk that was appended twice would spoil the file, so a new session starts from the
      // first.
      ThrowIfStopRequested();
      if (tries == kUploadTries) throw Error(Code::kUnavailable, "{}", lost.what());
    }
  }
}

std::string Server::UploadChunks(const std::string& path) {
  std::string session = PercentEncode(
      Call({"POST", At("fileUploads")})["fileUpload"].Attribute("uploadSessionId"), ":-");
  const File file = File::Open(path, O_RDONLY);
  for (uint64_t offset = 0; offset < file.Size(); offset += chunk_bytes_) {
    Parts parts("");
    parts.AddFile("tableau_file", "file", file, offset,
                  std::min(chunk_bytes_, file.Size() - offset));
    Call(parts.Finish("PUT", At("fileUploads/" + session), Effect::kOnce));
  }
  return session;
}

std::string Server::Publish(const Payload& payload, const std::string& project,
                            const std::string& name, IfExists if_exists) {
  Parts parts(
      fmt::format("<tsRequest><datasource name={}><project id={}/></datasource></tsRequest>",
                  XmlAttribute(name), XmlAttribute(project)));
  if (payload.session.empty()) {
    const File file = File::Open(payload.path, O_RDONLY);
    parts.AddFile("tableau_datasource", "extract." + payload.type, file, 0, file.Size());
  }
  const std::string url =
      At(fmt::format("datasources?datasourceType={}&asJob=true{}{}", payload.type,
                     if_exists == IfExists::kOverwrite ? "&overwrite=true"
                     : if_exists == IfExists::kAppend  ? "&append=true"
                                                       : "",
                     payload.session.empty() ? "" : "&uploadSessionId=" + payload.session));
  return JobOf(Call(parts.Finish(
      "POST", url, if_exists == IfExists::kOverwrite ? Effect::kRepeatable : Effect::kOnce)));
}

std::string Server::UpdateData(const Payload& payload, const std::string& source,
                               const std::string& actions) {
  return JobOf(Call({"PATCH",
                     At(fmt::format("datasources/{}/data?uploadSessionId={}",
                                    PercentEncode(source, "-"), payload.session)),
                     Effect::kRepeatable,
                     {"Content-Type: application/json", "RequestID: " + RandomId() + RandomId()},
                     actions}));
}

JobEnd Server::AwaitJob(const std::string& job) {
  const std::string url = At("jobs/" + PercentEncode(job, "-"));
  try {
    for (std::chrono::milliseconds wait = 100ms;;
         wait = std::min<std::chrono::milliseconds>(wait * 3 / 2, 10s)) {
      if (const std::optional<JobEnd> end = EndOf(Call({"GET", url}))) return *end;
      Pause(wait);
    }
  } catch (const Error&) {
    if (!StopRequested()) throw;
    client_.SendInParting({"PUT", url});
    if (const std::optional<JobEnd> end =
            EndOf(Element::Parse(client_.SendInParting({"GET", url}).body)))
      return *end;
    throw;
  }
}

void Server::SetOwner(const std::string& source, const std::string& user) {
  const std::string body = fmt::format(
      "<tsRequest><datasource><owner id={}/></datasource></tsRequest>", XmlAttribute(user));
  Call({"PUT", At("datasources/" + PercentEncode(source, "-")), Effect::kRepeatable, {kXml}, body});
}

}  // namespace wharf::tableau
