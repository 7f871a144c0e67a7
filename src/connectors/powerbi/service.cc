#include "connectors/powerbi/service.h"

#include <nlohmann/json.hpp>

#include "base/settings.h"
#include "base/strings.h"

namespace wharf::powerbi {
namespace {

using Json = nlohmann::json;
using Effect = web::Request::Effect;

constexpr const char* kJson = "Content-Type: application/json";

/// An empty object for anything else.
Json ObjectIn(const web::Response& response) {
  Json reply = Json::parse(response.body, nullptr, false);
  if (!reply.is_object()) reply = Json::object();
  return reply;
}

Error Refusal(const web::Response& response) {
  return {Code::kDatabase, "Power BI answered HTTP {} {}", response.status,
          web::Excerpt(response.body)};
}

Json Describe(const std::string& table, const TableSchema& schema) {
  Json columns;
  for (const auto& [name, type] : schema) columns.push_back({{"name", name}, {"dataType", type}});
  return {{"name", table}, {"columns", columns}};
}

std::string WithoutFinalSlash(std::string url) { return url.erase(url.find_last_not_of('/') + 1); }

}  // namespace

Service::Service(const web::Address& address, const ExportRequest& request)
    : address_(address),
      client_("Power BI", address, request),
      api_(WithoutFinalSlash(address.Setting("api", "https://api.powerbi.com")) +
           "/v1.0/myorg/groups") {
  client_.Use({.sign_in = [this] { return SignIn(); },
               .have_expired =
                   [](const web::Response& response) {
                     return response.status == 401 ||
                            (response.status == 403 && response.body.contains("TokenExpired"));
                   }});
}

std::string Service::SignIn() {
  const std::string tenant = address_.Setting("tenant", Variable("AZURE_TENANT_ID"));
  const std::string client = address_.user.empty() ? Variable("AZURE_CLIENT_ID") : address_.user;
  const std::string secret =
      address_.password.empty() ? Variable("AZURE_CLIENT_SECRET") : address_.password;
  if (tenant.empty() || client.empty() || secret.empty()) {
    throw Error(Code::kUsage, "Power BI needs a tenant, and the id and secret of a client")
        .Hint(
            "write powerbi://CLIENT@workspace/dataset?tenant=ID with --password-file, or set "
            "AZURE_TENANT_ID, AZURE_CLIENT_ID and AZURE_CLIENT_SECRET");
  }
  const std::string body =
      fmt::format("grant_type=client_credentials&client_id={}&client_secret={}&scope={}",
                  PercentEncode(client), PercentEncode(secret),
                  PercentEncode(address_.Setting(
                      "scope", "https://analysis.windows.net/powerbi/api/.default")));
  const std::string url =
      fmt::format("{}/{}/oauth2/v2.0/token",
                  WithoutFinalSlash(address_.Setting("login", "https://login.microsoftonline.com")),
                  PercentEncode(tenant, "-."));
  const web::Response response = client_.SendAnonymously(
      {"POST", url, Effect::kNone, {"Content-Type: application/x-www-form-urlencoded"}, body});
  Json reply = ObjectIn(response);
  if (response.IsSuccess() && reply["access_token"].is_string())
    return "Authorization: Bearer " + reply["access_token"].get<std::string>();
  // Its description could quote the secret.
  throw Error(Code::kIo, "cannot sign in to Power BI as {}: HTTP {} {} {}", Quoted(client),
              response.status, web::Excerpt(reply["error"].dump()),
              web::Excerpt(reply["error_codes"].dump()));
}

Json Service::Call(const web::Request& request) {
  const web::Response response = client_.Send(request);
  if (!response.IsSuccess()) throw Refusal(response);
  return ObjectIn(response);
}

std::string Service::FindWorkspace() {
  const std::string name = PercentDecode(address_.host);
  std::vector<std::string> found;
  for (size_t seen = 0;;) {
    const Json page = Call({"GET", fmt::format("{}?$top=1000&$skip={}", api_, seen)})["value"];
    if (page.empty()) break;
    seen += page.size();
    for (const Json& group : page) {
      if (FoldCase(group.value("name", "")) == FoldCase(name) ||
          group.value("id", "") == LowerAscii(name))
        found.push_back(group.at("id"));
    }
  }
  if (found.size() == 1) return PercentEncode(found.front(), "-");
  if (found.empty())
    throw Error(Code::kNotFound, "Power BI has no workspace {} that this client can see",
                Quoted(name))
        .Hint("make the service principal a member of it");
  throw Error(Code::kAmbiguous, "several workspaces are called {}", Quoted(name))
      .Hint("write its id instead");
}

std::string Service::At(const std::string& path) {
  if (workspace_.empty()) workspace_ = FindWorkspace();
  return fmt::format("{}/{}/datasets{}", api_, workspace_, path);
}

std::string Service::TableAt(const std::string& dataset, const std::string& table) {
  return At(fmt::format("/{}/tables{}{}", PercentEncode(dataset, "-"), table.empty() ? "" : "/",
                        PercentEncode(table, "-_")));
}

std::string Service::FindDataset(const std::string& name) {
  std::string id;
  const Json datasets = Call({"GET", At("")})["value"];
  for (const Json& dataset : datasets) {
    if (dataset.value("name", "") != name && dataset.value("id", "") != name) continue;
    if (!id.empty())
      throw Error(Code::kAmbiguous, "several datasets are called {}", Quoted(name))
          .Hint("write its id instead");
    if (!dataset.value("addRowsAPIEnabled", true))
      throw Error(Code::kRefused, "{} is not a push dataset, so it takes no rows", Quoted(name));
    id = dataset.at("id");
  }
  return id;
}

std::string Service::CreateDataset(const std::string& name,
                                   const std::map<std::string, TableSchema>& tables,
                                   Retention retention) {
  Json dataset = {{"name", name}, {"defaultMode", "Push"}};
  for (const auto& [table, schema] : tables) dataset["tables"].push_back(Describe(table, schema));
  const std::string body = dataset.dump();
  try {
    return Call({"POST",
                 At(retention == Retention::kFifo ? "?defaultRetentionPolicy=basicFIFO"
                                                  : "?defaultRetentionPolicy=None"),
                 Effect::kOnce,
                 {kJson},
                 body})
        .at("id");
  } catch (const web::ReplyLost& lost) {
    std::string id = FindDataset(name);
    if (id.empty()) throw Error(Code::kUnavailable, "{}", lost.what());
    return id;
  }
}

std::map<std::string, TableSchema> Service::Tables(const std::string& dataset) {
  std::map<std::string, TableSchema> tables;
  const Json listed = Call({"GET", TableAt(dataset, "")})["value"];
  for (const Json& table : listed) {
    TableSchema& schema = tables[table.at("name")];
    for (const Json& column : table.value("columns", Json::array()))
      schema.emplace_back(column.at("name"), column.at("dataType"));
  }
  return tables;
}

bool Service::PutTable(const std::string& dataset, const std::string& table,
                       const TableSchema& schema) {
  const std::string body = Describe(table, schema).dump();
  const web::Response response =
      client_.Send({"PUT", TableAt(dataset, table), Effect::kRepeatable, {kJson}, body});
  if (!response.IsSuccess() && response.status != 404) throw Refusal(response);
  return response.IsSuccess();
}

void Service::Clear(const std::string& dataset, const std::string& table) {
  Call({"DELETE", TableAt(dataset, table) + "/rows", Effect::kRepeatable});
}

void Service::AddRows(const std::string& dataset, const std::string& table, std::string_view body) {
  Call({"POST", TableAt(dataset, table) + "/rows", Effect::kOnce, {kJson}, body});
}

}  // namespace wharf::powerbi
