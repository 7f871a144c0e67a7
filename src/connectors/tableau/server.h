#pragma once

#include "connectors/tableau/reply.h"
#include "connectors/web/http_client.h"

namespace wharf::tableau {

/// What a publish call does with a data source of the same name.
enum class IfExists : uint8_t { kFail, kOverwrite, kAppend };

/// A file for the server: in an upload session there, or else still on this machine.
struct Payload {
  std::string path;
  /// "hyper" or "tdsx".
  std::string type;
  std::string session;
};

/// How a job has ended.
struct JobEnd {
  bool succeeded = false;
  std::string why;
};

/// The REST API of one site of Tableau Server or Cloud. It signs in when first needed.
///
/// Calls that change a data source return the id of a job, and may throw `web::ReplyLost`.
class Server {
 public:
  Server(const web::Address& address, const ExportRequest& request);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  /// Signs out.
  ~Server();

  // These return ids.
  /// By its name and those of its parents, from the top.
  std::string RequireProject(std::span<const std::string> path);
  std::string RequireUser(const std::string& name);
  /// Empty if there is none.
  std::string FindDataSource(const std::string& project, const std::string& name);

  /// Throws if the server is too old for `UpdateData`.
  void RequireUpdates();

  /// Sends the file ahead in chunks, if it is too large for one request or is `for_update`.
  void Upload(Payload& payload, bool for_update);
  std::string Publish(const Payload& payload, const std::string& project, const std::string& name,
                      IfExists if_exists);
  /// `actions` is JSON. The server carries them out once, however often the call is repeated.
  std::string UpdateData(const Payload& payload, const std::string& source,
                         const std::string& actions);
  /// On a stop request it cancels the job. Throws unless it has seen the end.
  JobEnd AwaitJob(const std::string& job);
  void SetOwner(const std::string& source, const std::string& user);

 private:
  std::string SignIn();
  /// The URL of `path` within the site.
  std::string At(const std::string& path);
  Element Call(const web::Request& request);
  std::vector<Element> ListNamed(const std::string& kind, const std::string& name);
  std::string UploadChunks(const std::string& path);

  const web::Address& address_;

  uint64_t chunk_bytes_;
  web::HttpClient client_;
  std::string version_;
  std::string site_;
  /// The header of a sign-in that the client has yet to ask for.
  std::string fresh_token_;
};

}  // namespace wharf::tableau
