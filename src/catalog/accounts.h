#pragma once

// Users, groups, roles and API tokens. What takes a `Caller` checks its rights.

#include "catalog/rights.h"
#include "catalog/tokens.h"

namespace wharf {

/// Throws `Code::kNotFound`.
int64_t UserNamed(Catalog& catalog, const std::string& name);
bool HasAdmin(Catalog& catalog);

/// The start of the server's links: the setting `server.url`, else where it last listened.
std::string ServerUrl(Catalog& catalog);
/// For a token of `TokenKind::kPassword` or `kSetup`. Earlier such links of that user end.
std::string IssuePasswordLink(Catalog& catalog, TokenKind kind, int64_t user);
/// Throws `Code::kNotFound` unless such a link still works.
Token PasswordLink(Catalog& catalog, const std::string& secret);
/// `name` counts only for the set-up link. The user's sessions end.
void RedeemPasswordLink(Catalog& catalog, const std::string& secret, const std::string& name,
                        const std::string& password);
/// The user, or 0. It takes as long for a name that does not exist.
int64_t CheckPassword(Catalog& catalog, const std::string& name, const std::string& password);

/// What the roles of a user's groups grant, each with a `right` and the path that it is `on`.
Json GrantsOf(Catalog& catalog, int64_t user);
Json DescribeUser(Catalog& catalog, int64_t id);
Json ListUsers(Catalog& catalog, const Caller& caller);
/// Returns the user, with a `password_link`.
Json AddUser(Catalog& catalog, const Caller& caller, const std::string& name,
             const std::vector<std::string>& groups);
Json SetGroups(Catalog& catalog, const Caller& caller, const std::string& name,
               const std::vector<std::string>& groups);
void RemoveUser(Catalog& catalog, const Caller& caller, const std::string& name);

Json ListGroups(Catalog& catalog, const Caller& caller);
/// Creates it if it is missing.
void SaveGroup(Catalog& catalog, const Caller& caller, const std::string& name,
               const std::vector<std::string>& roles);
void SetMembers(Catalog& catalog, const Caller& caller, const std::string& group,
                const std::vector<std::string>& users);
void RemoveGroup(Catalog& catalog, const Caller& caller, const std::string& name);

Json ListRoles(Catalog& catalog, const Caller& caller);
/// Each grant has a `right`, and `on`: a path, or `@name` for a connection.
void SaveRole(Catalog& catalog, const Caller& caller, const std::string& name, const Json& grants);
void RemoveRole(Catalog& catalog, const Caller& caller, const std::string& name);

// `kind` is "group" or "role". A name that is taken is `Code::kRefused`.

/// Returns its id.
int64_t AddNamed(Catalog& catalog, const Caller& caller, std::string_view kind,
                 const std::string& name);
void Rename(Catalog& catalog, const Caller& caller, std::string_view kind, const std::string& from,
            const std::string& to);

/// Returns its `id` and its `token`, which is never shown again. An empty `user` is the caller.
Json AddApiToken(Catalog& catalog, const Caller& caller, const std::string& user,
                 const std::string& label);
/// The caller's own; for an admin, all.
Json ListApiTokens(Catalog& catalog, const Caller& caller);
void RemoveApiToken(Catalog& catalog, const Caller& caller, int64_t id);

}  // namespace wharf
