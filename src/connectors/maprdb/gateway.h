#pragma once

#include <nlohmann/json_fwd.hpp>

#include "connectors/web/http_client.h"

namespace wharf::maprdb {

/// One JSON table, through the Data Access Gateway. Every change may be repeated, and may throw
/// `web::ReplyLost`.
class Gateway {
 public:
  Gateway(const web::Address& address, const ExportRequest& request);

  /// Without secrets.
  std::string Name() const;

  bool Exists();
  void Create();
  void Drop();
  /// Inserts or replaces those of a JSON array.
  void Put(std::string_view documents);
  /// One that is missing counts as deleted.
  void Delete(std::string_view id);
  /// Every document, or only its `_id`, a page at a time.
  void Scan(bool ids_only, const std::function<void(const nlohmann::json&)>& take);

 private:
  std::string SignIn();
  web::Response Call(const web::Request& request, int64_t also_fine = 0);
  void DeleteByGrpc(std::string_view id);
  std::string BasicLogin() const;

  const web::Address& address_;
  std::string path_;
  std::string url_;
  web::HttpClient client_;
};

}  // namespace wharf::maprdb
