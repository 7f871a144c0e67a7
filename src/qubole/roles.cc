#include "qubole/roles.h"

#include <algorithm>
#include <array>

#include "base/strings.h"
#include "catalog/accounts.h"
#include "qubole/commands.h"
#include "qubole/conventions.h"
#include "qubole/roster.h"

namespace wharf::qubole {
namespace {

constexpr const char* kQuery = R"(SELECT r.id, r.name, coalesce(r.policies, '[]') AS policies,
  (SELECT json_group_array(json_object('right', g.action, 'on', coalesce(o.path, '/')))
   FROM grants g LEFT JOIN objects o ON o.id = g.object WHERE g.role = r.name) AS grants,
  (SELECT json_group_array(json_object('id', g.id, 'name', g.name))
   FROM group_roles JOIN groups g ON g.name = "group" WHERE role = r.name) AS groups FROM roles r)";
constexpr std::array kLists = {"policies", "grants", "groups"};
constexpr Roster kRoles = {"role", kQuery, kLists};

struct Equivalent {
  std::string_view resource;
  /// With spaces between them.
  std::string_view actions;
  std::string_view right;
};

/// A right is given only where the policies allow all that it does.
constexpr auto kEquivalents =
    std::to_array<Equivalent>({{"command", "read", "view"},
                               {"command", "create", "run"},
                               {"datastore", "read", "use"},
                               {"datastore", "create update delete", "connect"}});

bool Allows(const Json& policies, std::string_view resource, const std::string& action) {
  return std::ranges::any_of(policies, [&](const Json& policy) {
    const std::string named = LowerAscii(TextOf(policy, "resource"));
    const std::vector<std::string> actions = ItemsOf(policy, "action");
    return (named == "all" || named == resource) &&
           (actions.empty() || std::ranges::contains(actions, "all") ||
            std::ranges::contains(actions, action));
  });
}

Json GrantsFor(Catalog& catalog, const Caller& caller, const Json& policies) {
  if (!policies.is_array()) throw Error(Code::kUsage, "they must be a list");
  for (const Json& policy : policies) {
    RequireOnly(policy, {"access", "resource", "action"}, "a policy");
    RequiredText(policy, "resource");
    if (RequiredText(policy, "access") != "allow")
      throw Error(Code::kUsage, "access can only be allow")
          .Hint("a role has no rights but those that it lists");
  }
  Json grants = Json::array();
  for (const auto& [resource, actions, right] : kEquivalents) {
    if (!std::ranges::all_of(Split(actions, ' '), std::bind_front(Allows, policies, resource)))
      continue;
    Object folder = {.path = resource == "command" ? kCommandsFolder : "/connections",
                     .owner = caller.id()};
    if (!FindObjectAt(catalog, folder.path)) StoreObject(catalog, folder);
    grants.push_back({{"right", right}, {"on", folder.path}});
  }
  return grants;
}

}  // namespace

Json DescribeRole(Catalog& catalog, const Caller& caller, int64_t id) {
  return kRoles.Describe(catalog, caller, id);
}

Json PageOfRoles(Catalog& catalog, const Caller& caller, const Json& parameters) {
  return kRoles.Page(catalog, caller, parameters);
}

int64_t ChangeRole(Catalog& catalog, const Caller& caller, int64_t id, const Json& fields) {
  caller.RequireAdmin();
  RequireOnly(fields, {"name", "policies"}, "a role");
  Catalog::Transaction transaction(catalog);
  if (id == 0) id = AddNamed(catalog, caller, "role", RequiredText(fields, "name"));
  const std::string earlier = DescribeRole(catalog, caller, id)["name"];
  const std::string name = TextOf(fields, "name", earlier);
  Rename(catalog, caller, "role", earlier, name);
  if (const Json& given = MemberOf(fields, "policies"); !given.is_null()) {
    Within("policies", [&] {
      const Json policies = given.is_string() ? ParseJson(given.get<std::string>()) : given;
      SaveRole(catalog, caller, name, GrantsFor(catalog, caller, policies));
      catalog.Change("UPDATE roles SET policies = ? WHERE id = ?", {policies, id});
    });
  }
  transaction.Commit();
  return id;
}

int64_t DuplicateRole(Catalog& catalog, const Caller& caller, int64_t id, const Json& fields) {
  Catalog::Transaction transaction(catalog);
  const Json role = DescribeRole(catalog, caller, id);
  RequireOnly(fields, {"name", "policy"}, "a copy of a role");
  const std::string name = TextOf(fields, "name", "clone - " + TextOf(role, "name"));
  const int64_t copy = AddNamed(catalog, caller, "role", name);
  if (fields.contains("policy")) {
    ChangeRole(catalog, caller, copy, {{"policies", fields["policy"]}});
  } else {
    SaveRole(catalog, caller, name, role["grants"]);
    catalog.Change("UPDATE roles SET policies = ? WHERE id = ?", {role["policies"], copy});
  }
  transaction.Commit();
  return copy;
}

}  // namespace wharf::qubole
