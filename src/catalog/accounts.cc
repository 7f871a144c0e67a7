#include "catalog/accounts.h"

#include <algorithm>

#include "base/settings.h"
#include "base/strings.h"
#include "catalog/vault.h"

namespace wharf {
namespace {

constexpr const char* kUsers = R"(SELECT id, name, created_at,
  (SELECT json_group_array("group") FROM members WHERE user = id) AS groups FROM users )";

/// Makes the members that hold JSON text JSON, and spells the time.
Json Presented(std::vector<Json> rows, const char* nested) {
  for (Json& row : rows) {
    if (row.contains(nested)) row[nested] = StoredJson(row[nested]);
    if (row.contains("created_at")) SpellTimes(row, {"created_at"});
  }
  return rows;
}

void RequireIn(Catalog& catalog, std::string_view kind, const std::string& name) {
  if (catalog.Number(fmt::format("SELECT count(*) FROM {}s WHERE name = ?", kind), {name}) == 0)
    throw Error(Code::kNotFound, "there is no {} {}", kind, Quoted(name));
}

void RequireFree(Catalog& catalog, std::string_view kind, const std::string& name) {
  CheckName(name);
  if (catalog.Number(fmt::format("SELECT count(*) FROM {}s WHERE name = ?", kind), {name}) > 0)
    throw Error(Code::kRefused, "the {} {} already exists", kind, Quoted(name));
}

void RefuseBuiltIn(std::string_view kind, const std::string& name) {
  const bool is_built_in =
      name == "viewer" || (kind == "group" ? name == "system-admin" || name == "system-user"
                                           : name == "admin" || name == "user");
  if (is_built_in) throw Error(Code::kRefused, "the {} {} is built in", kind, name);
}

void JoinGroups(Catalog& catalog, int64_t user, const std::vector<std::string>& groups) {
  catalog.Change("DELETE FROM members WHERE user = ?", {user});
  for (const std::string& group : groups) {
    RequireIn(catalog, "group", group);
    catalog.Change("INSERT OR IGNORE INTO members VALUES (?, ?)", {user, group});
  }
}

int64_t InsertUser(Catalog& catalog, const std::string& name,
                   const std::vector<std::string>& groups) {
  CheckName(name);
  const int64_t id =
      catalog.Number("INSERT OR IGNORE INTO users (name, created_at) VALUES (?, ?) RETURNING id",
                     {name, NowMillis()});
  if (id == 0) throw Error(Code::kRefused, "the user {} already exists", Quoted(name));
  JoinGroups(catalog, id, groups);
  return id;
}

/// Makes a change that only an admin may make, and that must leave one.
template <typename Change>
void Administer(Catalog& catalog, const Caller& caller, Change change) {
  caller.RequireAdmin();
  Catalog::Transaction transaction(catalog);
  change();
  if (!caller.IsLocal() && !HasAdmin(catalog))
    throw Error(Code::kRefused, "that would leave no admin");
  transaction.Commit();
}

void RemoveNamed(Catalog& catalog, const Caller& caller, std::string_view kind,
                 const std::string& name) {
  Administer(catalog, caller, [&] {
    if (kind != "user") RefuseBuiltIn(kind, name);
    RequireIn(catalog, kind, name);
    catalog.Change(fmt::format("DELETE FROM {}s WHERE name = ?", kind), {name});
  });
}

Json GrantedObject(Catalog& catalog, const std::string& on) {
  if (on == "/") return nullptr;
  const std::optional<Object> object = on.starts_with('@') ? FindConnection(catalog, on.substr(1))
                                                           : FindObjectAt(catalog, NormalPath(on));
  if (!object) throw Error(Code::kNotFound, "{} does not exist", on);
  return object->id;
}

}  // namespace

int64_t UserNamed(Catalog& catalog, const std::string& name) {
  RequireIn(catalog, "user", name);
  return catalog.Number("SELECT id FROM users WHERE name = ?", {name});
}

bool HasAdmin(Catalog& catalog) {
  return catalog.Number(
             R"(SELECT count(*) FROM members JOIN group_roles USING ("group") WHERE role = 'admin')") >
         0;
}

std::string ServerUrl(Catalog& catalog) {
  std::string url = Setting("server.url").value_or(catalog.Fact("url"));
  while (url.ends_with('/')) url.pop_back();
  return url.empty() ? "http://127.0.0.1:8470" : url;
}

std::string IssuePasswordLink(Catalog& catalog, TokenKind kind, int64_t user) {
  RevokeTokensOf(catalog, user, kind);
  Token token = {.kind = kind, .user = user};
  return ServerUrl(catalog) + "/password/" + IssueToken(catalog, token);
}

Token PasswordLink(Catalog& catalog, const std::string& secret) {
  std::optional<Token> token = FindToken(catalog, TokenKind::kPassword, secret);
  if (!token && !HasAdmin(catalog)) token = FindToken(catalog, TokenKind::kSetup, secret);
  if (!token) throw Error(Code::kNotFound, "the link has been used, or has expired");
  return *token;
}

void RedeemPasswordLink(Catalog& catalog, const std::string& secret, const std::string& name,
                        const std::string& password) {
  constexpr size_t kShortest = 8;
  // Hashing is slow, so it comes after a first look and before the lock.
  PasswordLink(catalog, secret);
  if (password.size() < kShortest)
    throw Error(Code::kUsage, "a password needs at least {} characters", kShortest);
  const std::string hash = HashOfPassword(password);
  Catalog::Transaction transaction(catalog);
  const Token token = PasswordLink(catalog, secret);
  const int64_t user = token.user != 0 ? token.user : InsertUser(catalog, name, {"system-admin"});
  catalog.Change("UPDATE users SET password = ? WHERE id = ?", {hash, user});
  RevokeToken(catalog, token.id);
  RevokeTokensOf(catalog, user, TokenKind::kSession);
  transaction.Commit();
}

int64_t CheckPassword(Catalog& catalog, const std::string& name, const std::string& password) {
  const Json user = catalog.Row("SELECT id, password FROM users WHERE name = ?", {name});
  return MatchesPassword(TextOf(user, "password"), password) ? CountOf(user, "id", 0) : 0;
}

Json GrantsOf(Catalog& catalog, int64_t user) {
  return catalog.Rows(R"(SELECT DISTINCT g.action AS "right", coalesce(o.path, '/') AS "on"
    FROM members m JOIN group_roles r USING ("group") JOIN grants g USING (role)
    LEFT JOIN objects o ON o.id = g.object WHERE m.user = ?)",
                      {user});
}

Json DescribeUser(Catalog& catalog, int64_t id) {
  return Presented(catalog.Rows(std::string(kUsers) + "WHERE id = ?", {id}), "groups").at(0);
}

Json ListUsers(Catalog& catalog, const Caller& caller) {
  caller.RequireAdmin();
  return Presented(catalog.Rows(std::string(kUsers) + "ORDER BY name"), "groups");
}

Json AddUser(Catalog& catalog, const Caller& caller, const std::string& name,
             const std::vector<std::string>& groups) {
  Json user;
  Administer(catalog, caller, [&] {
    const int64_t id = InsertUser(catalog, name, groups);
    user = DescribeUser(catalog, id);
    user["password_link"] = IssuePasswordLink(catalog, TokenKind::kPassword, id);
  });
  return user;
}

Json SetGroups(Catalog& catalog, const Caller& caller, const std::string& name,
               const std::vector<std::string>& groups) {
  Administer(catalog, caller, [&] { JoinGroups(catalog, UserNamed(catalog, name), groups); });
  return DescribeUser(catalog, UserNamed(catalog, name));
}

void RemoveUser(Catalog& catalog, const Caller& caller, const std::string& name) {
  RemoveNamed(catalog, caller, "user", name);
}

Json ListGroups(Catalog& catalog, const Caller& caller) {
  caller.RequireAdmin();
  return Presented(
      catalog.Rows(
          R"(SELECT name, (SELECT json_group_array(role) FROM group_roles WHERE "group" = name) AS roles FROM groups ORDER BY name)"),
      "roles");
}

void SaveGroup(Catalog& catalog, const Caller& caller, const std::string& name,
               const std::vector<std::string>& roles) {
  Administer(catalog, caller, [&] {
    CheckName(name);
    RefuseBuiltIn("group", name);
    catalog.Change("INSERT OR IGNORE INTO groups (name) VALUES (?)", {name});
    catalog.Change(R"(DELETE FROM group_roles WHERE "group" = ?)", {name});
    for (const std::string& role : roles) {
      RequireIn(catalog, "role", role);
      catalog.Change("INSERT OR IGNORE INTO group_roles VALUES (?, ?)", {name, role});
    }
  });
}

void SetMembers(Catalog& catalog, const Caller& caller, const std::string& group,
                const std::vector<std::string>& users) {
  Administer(catalog, caller, [&] {
    RequireIn(catalog, "group", group);
    catalog.Change(R"(DELETE FROM members WHERE "group" = ?)", {group});
    for (const std::string& user : users)
      catalog.Change("INSERT OR IGNORE INTO members VALUES (?, ?)",
                     {UserNamed(catalog, user), group});
  });
}

void RemoveGroup(Catalog& catalog, const Caller& caller, const std::string& name) {
  RemoveNamed(catalog, caller, "group", name);
}

Json ListRoles(Catalog& catalog, const Caller& caller) {
  caller.RequireAdmin();
  return Presented(
      catalog.Rows("SELECT r.name, (SELECT json_group_array(json_object('right', g.action, 'on', "
                   "coalesce(o.path, '/'))) FROM grants g LEFT JOIN objects o ON o.id = g.object "
                   "WHERE g.role = r.name) AS grants FROM roles r ORDER BY r.name"),
      "grants");
}

void SaveRole(Catalog& catalog, const Caller& caller, const std::string& name, const Json& grants) {
  Administer(catalog, caller, [&] {
    CheckName(name);
    RefuseBuiltIn("role", name);
    if (!grants.is_array()) throw Error(Code::kUsage, "grants must be a list");
    catalog.Change("INSERT OR IGNORE INTO roles (name) VALUES (?)", {name});
    catalog.Change("UPDATE roles SET policies = NULL WHERE name = ?", {name});
    catalog.Change("DELETE FROM grants WHERE role = ?", {name});
    for (const Json& grant : grants) {
      RequireOnly(grant, {"right", "on"}, "a grant");
      const Right right = RightNamed(RequiredText(grant, "right"));
      if (right == Right::kAdminister)
        throw Error(Code::kUsage, "only the role admin can administer");
      catalog.Change("INSERT INTO grants VALUES (?, ?, ?)",
                     {name, GrantedObject(catalog, RequiredText(grant, "on")), RightName(right)});
    }
  });
}

void RemoveRole(Catalog& catalog, const Caller& caller, const std::string& name) {
  RemoveNamed(catalog, caller, "role", name);
}

int64_t AddNamed(Catalog& catalog, const Caller& caller, std::string_view kind,
                 const std::string& name) {
  caller.RequireAdmin();
  RequireFree(catalog, kind, name);
  return catalog.Number(fmt::format("INSERT INTO {}s (name) VALUES (?) RETURNING id", kind),
                        {name});
}

void Rename(Catalog& catalog, const Caller& caller, std::string_view kind, const std::string& from,
            const std::string& to) {
  if (from == to) return;
  Administer(catalog, caller, [&] {
    RefuseBuiltIn(kind, from);
    RequireFree(catalog, kind, to);
    catalog.Change(fmt::format("UPDATE {}s SET name = ? WHERE name = ?", kind), {to, from});
  });
}

Json AddApiToken(Catalog& catalog, const Caller& caller, const std::string& user,
                 const std::string& label) {
  const bool is_own = user.empty() || user == caller.name();
  if (!is_own) caller.RequireAdmin();
  if (!label.empty()) CheckName(label);
  Token token = {.user = UserNamed(catalog, is_own ? caller.name() : user), .label = label};
  const std::string secret = IssueToken(catalog, token);
  return {{"id", token.id}, {"token", secret}};
}

Json ListApiTokens(Catalog& catalog, const Caller& caller) {
  return Presented(
      catalog.Rows("SELECT t.id, u.name AS user, t.label, t.created_at FROM tokens t JOIN users u "
                   "ON u.id = t.user WHERE t.kind = 'api' AND (? OR t.user = ?) ORDER BY t.id",
                   {caller.IsAdmin(), caller.id()}),
      "");
}

void RemoveApiToken(Catalog& catalog, const Caller& caller, int64_t id) {
  if (catalog.Change("DELETE FROM tokens WHERE id = ? AND kind = 'api' AND (? OR user = ?)",
                     {id, caller.IsAdmin(), caller.id()}) == 0)
    throw Error(Code::kNotFound, "token {} does not exist", id);
}

}  // namespace wharf
