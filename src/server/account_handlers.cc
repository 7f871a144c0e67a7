#include "base/strings.h"
#include "base/units.h"
#include "catalog/accounts.h"
#include "server/api.h"

namespace wharf::server {
namespace {

constexpr size_t kLongestForm = 4 * kKiB;

std::pair<std::string, std::string> SessionCookie(Call& call, const std::string& secret) {
  const bool is_secure = call.services.has_tls || ServerUrl(call.catalog).starts_with("https:");
  return {"Set-Cookie",
          fmt::format("wharf_session={}; Path=/; HttpOnly; SameSite=Strict{}{}", secret,
                      is_secure ? "; Secure" : "", secret.empty() ? "; Max-Age=0" : "")};
}

Json DescribeSession(Catalog& catalog, const Caller& caller, const std::string& session) {
  Json described = DescribeUser(catalog, caller.id());
  described["is_admin"] = caller.IsAdmin();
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

Response Page(int status, std::string_view content) {
  return {status, "text/html; charset=utf-8",
          fmt::format("<!doctype html>\n<html "
                      "lang=\"en\">\n<title>Wharf</title>\n<h1>Wharf</h1>\n{}\n</html>\n",
                      content)};
}

Response PasswordForm(Call& call, int status, const std::string& fault) {
  const std::string secret = call.Parameter("secret");
  const bool is_setup =
      FindToken(call.catalog, TokenKind::kSetup, secret) && !HasAdmin(call.catalog);
  if (!is_setup && !FindToken(call.catalog, TokenKind::kPassword, secret))
    return Page(404, "<p>This link has been used, or has expired.</p>");
  return Page(
      status,
      fmt::format(
          R"(<p role="alert">{}</p>
<form method="post">{}
<p><label>New password <input name="password" type="password" minlength="8" autocomplete="new-password" required></label></p>
<p><button>Save</button></p>
</form>)",
          ReplaceAll(ReplaceAll(fault, "&", "&amp;"), "<", "&lt;"),
          is_setup
              ? R"(<p><label>Name of the first admin <input name="name" autocomplete="username" required></label></p>)"
              : ""));
}

Response SubmitPasswordForm(Call& call) {
  std::map<std::string, std::string> form;
  for (const std::string& pair : Split(call.Text(kLongestForm), '&'))
    form[pair.substr(0, pair.find('='))] =
        PercentDecode(ReplaceAll(pair.substr(pair.find('=') + 1), "+", " "));
  try {
    RedeemPasswordLink(call.catalog, call.Parameter("secret"), form["name"], form["password"]);
  } catch (const Error& error) {
    return PasswordForm(call, 422, error.what());
  }
  return Page(200, "<p>Your password is set.</p>");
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
      {"getPasswordForm", [](Call& call) { return PasswordForm(call, 200, ""); }},
      {"submitPasswordForm", SubmitPasswordForm},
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
