#include "jobs/mailer.h"

#include "base/secrets.h"
#include "base/settings.h"
#include "catalog/vault.h"
#include "connectors/web/mail.h"

namespace wharf {
namespace {

std::string MailSetting(const std::string& name) { return Setting("mail." + name).value_or(""); }

}  // namespace

Json DescribeMailServer(const Caller& caller) {
  caller.RequireAdmin();
  return {{"url", MaskSecrets(MailSetting("url"))},
          {"from", MailSetting("from")},
          {"user", MailSetting("user")},
          {"has_password", !(MailSetting("password") + MailSetting("sealed-password")).empty()},
          {"is_fixed", IsSettingFixed("mail.url")}};
}

void SaveMailServer(Catalog& catalog, const Caller& caller, const Json& fields) {
  caller.RequireAdmin();
  for (const char* name : {"mail.url", "mail.from", "mail.user", "mail.password"}) {
    if (IsSettingFixed(name)) throw Error(Code::kRefused, "the mail server is set in wharf.toml");
  }
  const std::string url = TextOf(fields, "url");
  const std::string from = url.empty() ? "" : TextOf(fields, "from");
  const std::string user = url.empty() ? "" : TextOf(fields, "user");
  if (!url.empty() &&
      ((!url.starts_with("smtp://") && !url.starts_with("smtps://")) || url.contains('@')))
    throw Error(Code::kUsage, "url must be as in smtp://host:587 or smtps://host");
  if (!url.empty() && !web::IsMailAddress(from))
    throw Error(Code::kUsage, "from must be a mail address");
  if ((url + from + user).contains("${"))
    throw Error(Code::kForbidden, "placeholders can be set only in wharf.toml");
  std::map<std::string, std::string> values = {
      {"mail.url", url}, {"mail.from", from}, {"mail.user", user}};
  const std::string password = user.empty() ? "" : TextOf(fields, "password");
  if (!password.empty() || url != MailSetting("url") || user != MailSetting("user"))
    values["mail.sealed-password"] = password.empty() ? "" : Encrypt(catalog.home(), password);
  SaveSettings(values);
}

void SendMail(const Catalog& catalog, const std::string& to, const std::string& subject,
              const std::string& body) {
  const auto setting = [](const char* name) { return ExpandPlaceholders(MailSetting(name)); };
  // What was saved for one server does not go to another.
  const std::string sealed = IsSettingFixed("mail.url") ? "" : MailSetting("sealed-password");
  const web::MailServer server = {
      setting("url"), setting("user"),
      sealed.empty() ? setting("password") : Decrypt(catalog.home(), sealed), setting("ca")};
  if (server.url.empty() || !web::IsMailAddress(setting("from")))
    throw Error(Code::kUsage, "no mail server is set: it needs mail.url and mail.from");
  if (!web::IsMailAddress(to)) throw Error(Code::kUsage, "to must be a mail address");
  web::SendMail(server, {setting("from"), to, subject, body});
}

}  // namespace wharf
