#include <algorithm>

#include "base/secrets.h"
#include "base/settings.h"
#include "base/strings.h"
#include "cluster/labels.h"
#include "jobs/mailer.h"
#include "server/call.h"

namespace wharf::server {
namespace {

using cluster::MasterSetting;

/// Anyone may choose a cluster, but only an admin sees where it is.
Response ListClusters(Call& call) {
  Json clusters = Json::array();
  for (const std::string& label : SettingsIn("clusters")) {
    clusters.push_back({{"name", label}, {"is_fixed", IsSettingFixed(MasterSetting(label))}});
    if (call.caller().IsAdmin())
      clusters.back()["master"] = MaskSecrets(Setting(MasterSetting(label)).value_or(""));
  }
  return Items(clusters);
}

/// An empty `master` removes it.
Response SaveCluster(Call& call, const std::string& master) {
  const std::string label = call.Parameter("name");
  if (!std::ranges::all_of(
          label, [](char c) { return IsLetter(c) || IsDigit(c) || c == '-' || c == '_'; }))
    throw Error(Code::kUsage, "the name of a cluster has only letters, digits, - and _");
  if (master.starts_with('-') || master.contains("${") || master.contains(' '))
    throw Error(Code::kUsage, "master must be as in spark://host:7077");
  if (IsSettingFixed(MasterSetting(label)))
    throw Error(Code::kRefused, "the cluster {} is set in wharf.toml", label);
  SaveSettings({{MasterSetting(label), master}});
  return NoContent();
}

Response TestMail(Call& call) {
  call.caller().RequireAdmin();
  const std::string to = RequiredText(call.Body({"to"}), "to");
  return Verdict([&] {
    SendMail(call.catalog, to, "Wharf: a test", "Mail from Wharf reaches this address.\n");
  });
}

}  // namespace

Handlers SettingsHandlers() {
  return {
      {"listClusters", ListClusters},
      {"saveCluster",
       [](Call& call) {
         call.caller().RequireAdmin();
         return SaveCluster(call, RequiredText(call.Body({"master"}), "master"));
       }},
      {"deleteCluster",
       [](Call& call) {
         call.caller().RequireAdmin();
         return SaveCluster(call, "");
       }},
      {"getMailServer", [](Call& call) { return JsonResponse(DescribeMailServer(call.caller())); }},
      {"saveMailServer",
       [](Call& call) {
         SaveMailServer(call.catalog, call.caller(),
                        call.Body({"url", "from", "user", "password"}));
         return NoContent();
       }},
      {"testMailServer", TestMail},
  };
}

}  // namespace wharf::server
