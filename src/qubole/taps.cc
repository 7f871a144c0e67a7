#include "qubole/taps.h"

#include <algorithm>

#include "base/random_id.h"
#include "base/secrets.h"
#include "base/strings.h"
#include "base/units.h"
#include "base/url_parts.h"
#include "connectors/files/location.h"
#include "jobs/editing.h"
#include "qubole/conventions.h"

namespace wharf::qubole {
namespace {

/// All are empty for a location that is no URL.
UrlParts PartsOf(const std::string& location) {
  return SchemeOf(location).empty() ? UrlParts() : UrlParts::Of(location);
}

std::string ChangedUrl(const std::string& earlier, const Json& fields) {
  constexpr uint64_t kLastPort = 65535;
  const UrlParts url = PartsOf(earlier);
  const std::string scheme =
      LowerAscii(TextOf(fields, "db_type", url.scheme.empty() ? "mysql" : url.scheme));
  if (fields.contains("db_type") && scheme != "mysql" && scheme != "postgresql" &&
      scheme != "oracle")
    throw Error(Code::kUsage, "db_type must be mysql, postgresql or oracle")
        .Hint("for a database with an ODBC driver, use wharf connection add");
  std::string host = HostOf(url.endpoint);
  if (host.empty() || fields.contains("db_host")) host = RequiredText(fields, "db_host");
  const auto is_of_host = [](char c) {
    return IsLetter(c) || IsDigit(c) || std::string_view("-._").contains(c);
  };
  const bool is_ipv6 = host.starts_with('[') &&
                       host.find_first_not_of("0123456789abcdefABCDEF:.", 1) == host.size() - 1 &&
                       host.ends_with(']');
  if (!is_ipv6 && !std::ranges::all_of(host, is_of_host))
    throw Error(Code::kUsage, "db_host must be a host's name or address");
  const std::string port = TextOf(fields, "port", PortOf(url.endpoint));
  if (!port.empty() && ParseCount(port).value_or(UINT64_MAX) > kLastPort)
    throw Error(Code::kUsage, "port must be a number up to {}", kLastPort);
  std::string database = PercentDecode(url.path);
  if (database.empty() || fields.contains("db_name")) database = RequiredText(fields, "db_name");
  return fmt::format("{}://{}{}{}{}/{}{}", scheme, url.login, host, port.empty() ? "" : ":", port,
                     PercentEncode(database, "-._"), url.query);
}

int64_t NumberOf(Catalog& catalog, const Object& connection) {
  return catalog.Number("SELECT number FROM connection_numbers WHERE object = ?", {connection.id});
}

}  // namespace

std::optional<Object> FindTap(Catalog& catalog, const Caller& caller, int64_t number) {
  std::optional<Object> found = FindObject(
      catalog, catalog.Number("SELECT object FROM connection_numbers WHERE number = ?", {number}));
  return found && caller.May(Right::kView, found->path) ? std::move(found) : std::nullopt;
}

Object LoadTap(Catalog& catalog, const Caller& caller, int64_t number) {
  std::optional<Object> found = FindTap(catalog, caller, number);
  if (!found) throw Error(Code::kNotFound, "there is no data store {}", number);
  return std::move(*found);
}

Json DescribeTap(Catalog& catalog, const Object& connection) {
  const UrlParts url = PartsOf(TextOf(connection.definition, "url"));
  const std::string user = PercentDecode(url.login.substr(0, url.login.find_first_of(":@")));
  const std::optional<uint64_t> port = ParseCount(PortOf(url.endpoint));
  Json tap = catalog.Row(
      "SELECT owner AS user_id, created_at, updated_at FROM objects WHERE id = ?", {connection.id});
  SpellTimes(tap, {"created_at", "updated_at"});
  tap.update({{"id", NumberOf(catalog, connection)},
              {"name", connection.name()},
              {"db_type", url.scheme == "postgres"  ? "postgresql"
                          : url.scheme == "mariadb" ? "mysql"
                                                    : url.scheme},
              {"db_host", HostOf(url.endpoint)},
              {"port", port ? Json(*port) : Json()},
              {"db_name", PercentDecode(url.path)},
              {"db_user", TextOf(connection.definition, "user", user)},
              {"db_passwd", ""},
              {"db_location", nullptr},
              {"active", true},
              {"account_id", 1}});
  return tap;
}

Json ListTaps(Catalog& catalog, const Caller& caller, const Json& parameters) {
  const Paging paging(parameters);
  std::vector<Json> taps;
  for (const Object& connection : SelectObjects(
           catalog,
           "SELECT * FROM objects WHERE kind = 'connection' AND " +
               VisibleSql("objects.path", "?1") +
               " AND EXISTS (SELECT 1 FROM json_each(?2) WHERE definition ->> 'url' LIKE value) "
               "ORDER BY id" +
               paging.Sql(),
           {caller.VisibleFolders(),
            Json::array({"mysql:%", "mariadb:%", "postgres%", "oracle:%", "odbc:%", "${%"})}))
    taps.push_back(DescribeTap(catalog, connection));
  return paging.Page("db_taps", std::move(taps));
}

Object SaveTap(Catalog& catalog, const Caller& caller, const Json& fields,
               const std::optional<Object>& earlier) {
  RequireOnly(fields,
              {"id", "name", "db_type", "db_host", "port", "db_name", "db_user", "db_passwd",
               "db_location"},
              "a data store");
  Catalog::Transaction transaction(catalog);
  Draft draft = {ObjectKind::kConnection, earlier ? earlier->path : "/connections/" + RandomId(),
                 earlier ? earlier->definition : Json::object()};
  caller.Require(Right::kConnect, earlier ? earlier->path : ParentOf(draft.path));
  Json& definition = draft.definition;
  if (!earlier || std::ranges::any_of(std::array{"db_type", "db_host", "port", "db_name"},
                                      [&](const char* field) { return fields.contains(field); }))
    definition["url"] = ChangedUrl(TextOf(definition, "url"), fields);
  if (!earlier || fields.contains("db_user")) definition["user"] = RequiredText(fields, "db_user");
  if (fields.contains("db_passwd")) definition["password"] = TextOf(fields, "db_passwd");
  if (TextOf(definition, "password").empty()) definition.erase("password");
  if (fields.contains("id")) definition["id"] = CountOf(fields, "id", 0);
  if (earlier && definition["url"] != earlier->definition["url"] && !earlier->secrets.empty() &&
      !fields.contains("db_passwd"))
    throw Error(Code::kUsage,
                "db_passwd must be given again, for the data store to lead elsewhere");

  const Object saved =
      SaveObjects(catalog, caller, {&draft, 1}, ServerBase(catalog)).front().object;
  const std::string name = TextOf(
      fields, "name", earlier ? saved.name() : fmt::format("tap-{}", NumberOf(catalog, saved)));
  Within("name", [&] {
    CheckName(name);
    Move(catalog, caller, saved.id, ParentOf(saved.path) + "/" + name);
  });
  transaction.Commit();
  return LoadObject(catalog, saved.id);
}

}  // namespace wharf::qubole
