#include "catalog/accounts.h"
#include "jobs/download.h"
#include "jobs/reach.h"
#include "server/api.h"

namespace wharf::server {
namespace {

std::pair<std::string, std::string> SessionCookie(Call& call, const std::string& secret) {
  const bool is_secure = call.services.has_tls || ServerUrl(call.catalog).starts_with("https:");
  return {"Set-Cookie",
          fmt::format("wharf_session={}; Path=/; HttpOnly; SameSite=Strict{}{}", secret,
                      is_secure ? "; Secure" : "", secret.empty() ? "; Max-Age=0" : "")};
}

Json DescribeSession(Catalog& catalog, const Caller& caller, const std::string& session) {
  Json described = DescribeUser(catalog, caller.id());
  described["is_admin"] = caller.IsAdmin();
  described["grants"] = GrantsOf(catalog, caller.id());
  described["allowed_folders"] = AllowedFolders(catalog);
  described["download_limit"] = DownloadLimit();
  if (!session.empty()) described["csrf_token"] = CsrfTokenOf(session);
  return described;
}

Response StartSession(Call& call) {
  // A page of another site cannot send this type unasked.
  if (!call.request.Header("content-type").starts_with("application/json"))
    throw HttpError(415, Error(Code::kUsage, "the body must be application/json"));
  const Json body = call.Body({"name", "password"});
  const std::string name = RequiredText(body, "name");
  const std::string password = RequiredText(body, "password");
  if (!call.services.sign_ins.Admit(name, call.request.client))
    throw HttpError(
        429, Error(Code::kForbidden, "too many tries have failed").Hint("wait five minutes"));
  Token token = {.kind = TokenKind::kSession, .user = CheckPassword(call.catalog, name, password)};
  if (token.user == 0)
    throw HttpError(401, Error(Code::kForbidden, "the name or the password is wrong"));
  call.services.sign_ins.Forgive(name, call.request.client);
  const std::string session = IssueToken(call.catalog, token);
  Response response =
      JsonResponse(DescribeSession(call.catalog, {call.catalog, token.user}, session));
  response.headers.push_back(SessionCookie(call, session));
  return response;
}

Response EndSession(Call& call) {
  if (const std::optional<Token> token =
          FindToken(call.catalog, TokenKind::kSession, SessionOf(call.request)))
    RevokeToken(call.catalog, token->id);
  return {.status = 204, .headers = {SessionCookie(call, "")}};
}

Response DescribePasswordLink(Call& call) {
  const Token token = PasswordLink(call.catalog, call.Parameter("secret"));
  return JsonResponse(
      {{"name", token.user == 0 ? Json() : DescribeUser(call.catalog, token.user)["name"]}});
}

Response DescribeStatus(Call& call) {
  return JsonResponse(
      {{"needs_admin", !HasAdmin(call.catalog)},
       {"has_session",
        FindToken(call.catalog, TokenKind::kSession, SessionOf(call.request)).has_value()}});
}

Response SetPassword(Call& call) {
  const Json body = call.Body({"secret", "name", "password"});
  RedeemPasswordLink(call.catalog, RequiredText(body, "secret"), TextOf(body, "name"),
                     RequiredText(body, "password"));
  return NoContent();
}

Response NewPasswordLink(Call& call) {
  call.caller().RequireAdmin();
  return JsonResponse(
      {{"password_link", IssuePasswordLink(call.catalog, TokenKind::kPassword,
                                           UserNamed(call.catalog, call.Parameter("name")))}},
      201);
}

Response CreateUser(Call& call) {
  call.caller().RequireAdmin();
  const Json body = call.Body({"name", "groups"});
  return JsonResponse(
      AddUser(call.catalog, call.caller(), RequiredText(body, "name"), TextsOf(body, "groups")),
      201);
}

Response CreateToken(Call& call) {
  const Json body = call.Body({"user", "label"});
  return JsonResponse(
      AddApiToken(call.catalog, call.caller(), TextOf(body, "user"), TextOf(body, "label")), 201);
}

template <auto kList>
Response Lists(Call& call) {
  return Items(kList(call.catalog, call.caller()));
}

template <auto kRemove>
Response RemovesNamed(Call& call) {
  kRemove(call.catalog, call.caller(), call.Parameter("name"));
  return NoContent();
}

}  // namespace

Handlers AccountHandlers() {
  return {
      {"signIn", StartSession},
      {"signOut", EndSession},
      {"getSession",
       [](Call& call) {
         return JsonResponse(DescribeSession(call.catalog, call.caller(), SessionOf(call.request)));
       }},
      {"getStatus", DescribeStatus},
      {"getPasswordLink", DescribePasswordLink},
      {"setPassword", SetPassword},
      {"listUsers", Lists<ListUsers>},
      {"createUser", CreateUser},
      {"updateUser",
       [](Call& call) {
         return JsonResponse(SetGroups(call.catalog, call.caller(), call.Parameter("name"),
                                       TextsOf(call.Body({"groups"}), "groups")));
       }},
      {"deleteUser", RemovesNamed<RemoveUser>},
      {"createPasswordLink", NewPasswordLink},
      {"listGroups", Lists<ListGroups>},
      {"saveGroup",
       [](Call& call) {
         SaveGroup(call.catalog, call.caller(), call.Parameter("name"),
                   TextsOf(call.Body({"roles"}), "roles"));
         return NoContent();
       }},
      {"deleteGroup", RemovesNamed<RemoveGroup>},
      {"listRoles", Lists<ListRoles>},
      {"saveRole",
       [](Call& call) {
         SaveRole(call.catalog, call.caller(), call.Parameter("name"),
                  MemberOf(call.Body({"grants"}), "grants"));
         return NoContent();
       }},
      {"deleteRole", RemovesNamed<RemoveRole>},
      {"listTokens", Lists<ListApiTokens>},
      {"createToken", CreateToken},
      {"deleteToken",
       [](Call& call) {
         RemoveApiToken(call.catalog, call.caller(), call.id());
         return NoContent();
       }},
  };
}

}  // namespace wharf::server
