#include "qubole/groups.h"

#include <array>

#include "base/strings.h"
#include "catalog/accounts.h"
#include "qubole/conventions.h"
#include "qubole/roster.h"

namespace wharf::qubole {
namespace {

constexpr const char* kQuery = R"(SELECT g.id, g.name,
  (SELECT json_group_array(json_object('id', r.id, 'name', r.name))
   FROM group_roles JOIN roles r ON r.name = role WHERE "group" = g.name) AS roles,
  (SELECT json_group_array(json_object('id', u.id, 'name', u.name, 'email', u.name))
   FROM members JOIN users u ON u.id = user WHERE "group" = g.name) AS qbol_users FROM groups g)";
constexpr std::array kLists = {"roles", "qbol_users"};
constexpr Roster kGroups = {"group", kQuery, kLists};

/// The names of the users or roles that a field lists by number or by name.
std::vector<std::string> NamesIn(Catalog& catalog, std::string_view kind, const Json& fields,
                                 const std::string& field) {
  std::vector<std::string> names = ItemsOf(fields, field);
  for (std::string& name : names) {
    const Json row = catalog.Row(
        fmt::format("SELECT name FROM {}s WHERE id = ?1 OR name = ?1 ORDER BY id = ?1 DESC", kind),
        {name});
    if (row.is_null())
      throw Error(Code::kUsage, "{}: there is no {} {}", field, kind, Quoted(name));
    name = row["name"];
  }
  return names;
}

std::vector<std::string> NamesOf(const Json& list) {
  std::vector<std::string> names;
  for (const Json& item : list) names.push_back(item["name"]);
  return names;
}

/// Nothing if the fields do not touch the list.
std::optional<std::vector<std::string>> Changed(Catalog& catalog, std::string_view kind,
                                                const Json& list, const Json& fields,
                                                const std::string& field) {
  if (!fields.contains(field) && !fields.contains("removed_" + field)) return std::nullopt;
  std::vector<std::string> names = NamesOf(list);
  names.append_range(NamesIn(catalog, kind, fields, field));
  for (const std::string& name : NamesIn(catalog, kind, fields, "removed_" + field))
    std::erase(names, name);
  return names;
}

}  // namespace

Json DescribeGroup(Catalog& catalog, const Caller& caller, int64_t id) {
  return kGroups.Describe(catalog, caller, id);
}

Json PageOfGroups(Catalog& catalog, const Caller& caller, const Json& parameters) {
  return kGroups.Page(catalog, caller, parameters);
}

int64_t ChangeGroup(Catalog& catalog, const Caller& caller, int64_t id, const Json& fields) {
  caller.RequireAdmin();
  RequireOnly(fields, {"name", "members", "roles", "removed_members", "removed_roles"}, "a group");
  Catalog::Transaction transaction(catalog);
  if (id == 0) id = AddNamed(catalog, caller, "group", RequiredText(fields, "name"));
  const Json group = DescribeGroup(catalog, caller, id);
  const std::string name = TextOf(fields, "name", TextOf(group, "name"));
  Rename(catalog, caller, "group", group["name"], name);
  if (const auto roles = Changed(catalog, "role", group["roles"], fields, "roles"))
    SaveGroup(catalog, caller, name, *roles);
  if (const auto members = Changed(catalog, "user", group["qbol_users"], fields, "members"))
    SetMembers(catalog, caller, name, *members);
  transaction.Commit();
  return id;
}

int64_t DuplicateGroup(Catalog& catalog, const Caller& caller, int64_t id, const Json& fields) {
  const Json group = DescribeGroup(catalog, caller, id);
  RequireOnly(fields, {"name"}, "a copy of a group");
  Json copy = {{"name", TextOf(fields, "name", "clone - " + TextOf(group, "name"))}};
  for (const Json& role : group["roles"]) copy["roles"].push_back(role["id"]);
  for (const Json& user : group["qbol_users"]) copy["members"].push_back(user["id"]);
  return ChangeGroup(catalog, caller, 0, copy);
}

}  // namespace wharf::qubole
