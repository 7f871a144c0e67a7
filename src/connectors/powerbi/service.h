#pragma once

#include <nlohmann/json_fwd.hpp>

#include "connectors/web/http_client.h"

namespace wharf::powerbi {

/// Names and data types, in order.
using TableSchema = std::vector<std::pair<std::string, std::string>>;

/// The REST API for the push datasets of one workspace. It signs in when first needed. Calls that
/// change anything may throw `web::ReplyLost`.
class Service {
 public:
  Service(const web::Address& address, const ExportRequest& request);

  /// These two return an id. Empty if there is no such dataset.
  std::string FindDataset(const std::string& name);
  std::string CreateDataset(const std::string& name,
                            const std::map<std::string, TableSchema>& tables, Retention retention);

  /// A schema is empty where the service does not tell it.
  std::map<std::string, TableSchema> Tables(const std::string& dataset);
  /// False if the service has no such table, and does not make it.
  bool PutTable(const std::string& dataset, const std::string& table, const TableSchema& schema);
  void Clear(const std::string& dataset, const std::string& table);
  void AddRows(const std::string& dataset, const std::string& table, std::string_view body);

 private:
  std::string SignIn();
  std::string FindWorkspace();
  /// The URL of `path` within the workspace.
  std::string At(const std::string& path);
  std::string TableAt(const std::string& dataset, const std::string& table);
  nlohmann::json Call(const web::Request& request);

  const web::Address& address_;
  web::HttpClient client_;
  std::string api_;
  std::string workspace_;
};

}  // namespace wharf::powerbi
