#include <algorithm>

#include "catalog/accounts.h"
#include "cli/verbs.h"

namespace wharf::cli {
namespace {

constexpr VerbOption kGroupOption = {
    "group", "GROUP...", "system-admin, system-user, viewer, or one of your own. Repeats."};

int AddUserVerb(const Json& given) {
  Catalog catalog;
  const std::vector<std::string> groups = TextsOf(given, "group");
  if (groups.empty())
    throw Error(Code::kUsage, "a user needs a --group")
        .Hint("the built-in ones are system-admin, system-user and viewer");
  Catalog::Transaction transaction(catalog);
  const Json known = ListGroups(catalog, {});
  std::string notes;
  for (const std::string& group : groups) {
    if (std::ranges::any_of(known, [&](const Json& other) { return other["name"] == group; }))
      continue;
    SaveGroup(catalog, {}, group, {});
    notes += fmt::format(
        "note: the group {} is new, and has no rights until wharf group set gives it a role\n",
        group);
  }
  const Json user = AddUser(catalog, {}, given["name"], groups);
  transaction.Commit();
  Print(notes);
  Print(fmt::format("Added {}. This link sets their password, once, within three days:\n{}\n",
                    TextOf(user, "name"), TextOf(user, "password_link")));
  return 0;
}

int SetRole(const Json& given) {
  Catalog catalog;
  Json grants = Json::array();
  for (const char* right : {"view", "download", "run", "edit", "use", "connect"}) {
    for (const std::string& on : TextsOf(given, right))
      grants.push_back({{"right", right}, {"on", on}});
  }
  SaveRole(catalog, {}, given["name"], grants);
  return 0;
}

template <auto kRemove>
int RemovesNamed(const Json& given) {
  Catalog catalog;
  kRemove(catalog, {}, given["name"]);
  return 0;
}

}  // namespace

std::vector<Verb> AccountVerbs() {
  return {
      {"user add",
       "NAME",
       "Add a user, and print a link that sets their password.",
       {kGroupOption},
       AddUserVerb},
      {"user set",
       "NAME",
       "Put a user in these groups, and no others.",
       {kGroupOption},
       [](const Json& given) {
         Catalog catalog;
         SetGroups(catalog, {}, given["name"], TextsOf(given, "group"));
         return 0;
       }},
      {"user password",
       "NAME",
       "Print a new link that sets a user's password.",
       {},
       [](const Json& given) {
         Catalog catalog;
         Print(IssuePasswordLink(catalog, TokenKind::kPassword, UserNamed(catalog, given["name"])) +
               "\n");
         return 0;
       }},
      {"user list",
       "",
       "List the users.",
       {kJsonOption},
       [](const Json& given) {
         Catalog catalog;
         return PrintItems(given, ListUsers(catalog, {}), {"name", "groups", "created_at"});
       }},
      {"user remove",
       "NAME",
       "Remove a user, with their tokens and links.",
       {},
       RemovesNamed<RemoveUser>},
      {"group set",
       "NAME",
       "Create a group, or replace its roles.",
       {{"role", "ROLE...", "Repeats."}},
       [](const Json& given) {
         Catalog catalog;
         SaveGroup(catalog, {}, given["name"], TextsOf(given, "role"));
         return 0;
       }},
      {"group list",
       "",
       "List the groups.",
       {kJsonOption},
       [](const Json& given) {
         Catalog catalog;
         return PrintItems(given, ListGroups(catalog, {}), {"name", "roles"});
       }},
      {"group remove", "NAME", "Remove a group.", {}, RemovesNamed<RemoveGroup>},
      {"role set",
       "NAME",
       "Create a role, or replace its rights. Each option repeats.",
       {{"view", "PATH...", "See definitions, runs and rows."},
        {"download", "PATH...", "Download data, and use it in workbooks and jobs."},
        {"run", "PATH...", "Start and cancel runs."},
        {"edit", "PATH...", "Create, change and remove objects."},
        {"use", "@CONNECTION...", "Use this connection, or those in a folder."},
        {"connect", "PATH...", "Create and change connections there."}},
       SetRole},
      {"role list",
       "",
       "List the roles.",
       {kJsonOption},
       [](const Json& given) {
         Catalog catalog;
         return PrintItems(given, ListRoles(catalog, {}), {"name", "grants"});
       }},
      {"role remove", "NAME", "Remove a role.", {}, RemovesNamed<RemoveRole>},
      {"token",
       "NAME",
       "Print a new API token for a user.",
       {{"label", "TEXT", "What it is for."}},
       [](const Json& given) {
         Catalog catalog;
         Print(TextOf(AddApiToken(catalog, {}, given["name"], TextOf(given, "label")), "token") +
               "\n");
         return 0;
       }},
      {"tokens list",
       "",
       "List the API tokens.",
       {kJsonOption},
       [](const Json& given) {
         Catalog catalog;
         return PrintItems(given, ListApiTokens(catalog, {}),
                           {"id", "user", "label", "created_at"});
       }},
      {"tokens revoke",
       "ID",
       "End an API token.",
       {},
       [](const Json& given) {
         Catalog catalog;
         RemoveApiToken(catalog, {}, CountOf(given, "id", 0));
         return 0;
       }},
  };
}

}  // namespace wharf::cli
