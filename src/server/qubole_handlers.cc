#include "base/file.h"
#include "catalog/accounts.h"
#include "jobs/editing.h"
#include "jobs/runs.h"
#include "qubole/command_job.h"
#include "qubole/commands.h"
#include "qubole/conventions.h"
#include "qubole/groups.h"
#include "qubole/roles.h"
#include "qubole/taps.h"
#include "server/api.h"
#include "server/errand_process.h"

namespace wharf::server {
namespace {

using namespace qubole;

Json Fields(const Call& call) { return WithoutNulls(call.AnyBody()); }
Json Command(Call& call) { return DescribeCommand(call.catalog, call.caller(), call.id()); }
Object Tap(Call& call) { return LoadTap(call.catalog, call.caller(), call.id()); }
Json Group(Call& call) { return DescribeGroup(call.catalog, call.caller(), call.id()); }
Json Role(Call& call) { return DescribeRole(call.catalog, call.caller(), call.id()); }
Response Success() { return JsonResponse({{"status", "success"}}); }

Json MacrosOf(Call& call, const Json& command, Time time) {
  const Json& macros = MemberOf(command, "macros");
  if (macros.is_string() ? TextOf(command, "macros").empty() : macros.empty())
    return Json::object();
  try {
    return Json::parse(Gather(call, "macros",
                              {{"macros", macros}, {"time", time.time_since_epoch().count()}},
                              std::chrono::seconds(5)));
  } catch (const Error& error) {
    if (error.code() == Code::kUnavailable || error.code() == Code::kCancelled) throw;
    throw Error(Code::kUsage, "macros: {}", error.what());
  }
}

Response CreateCommand(Call& call) {
  call.caller().Require(Right::kRun, kCommandsFolder);
  const Json command = Fields(call);
  CheckCommand(command);
  const Time now = CurrentTime();
  const int64_t id =
      SubmitCommand(call.catalog, call.caller(), command, MacrosOf(call, command, now), now);
  call.services.wake_dispatcher();
  return JsonResponse(DescribeCommand(call.catalog, call.caller(), id));
}

Response SendLog(Call& call) {
  Command(call);
  const std::filesystem::path path =
      FileOfRun(call.catalog, call.caller(), call.id(), RunFile::kLog);
  std::string log = std::filesystem::exists(path) ? ReadFile(path) : "";
  log.erase(0, CountOf(call.parameters, "err_file_processed", 0));
  const std::string length = std::to_string(log.size());
  return {200,
          "text/plain; charset=utf-8",
          std::move(log),
          {{"err_length", length}, {"tmp_length", "0"}}};
}

Response SendGroup(Call& call, int64_t id) {
  return JsonResponse(DescribeGroup(call.catalog, call.caller(), id));
}
Response SendRole(Call& call, int64_t id) {
  return JsonResponse(DescribeRole(call.catalog, call.caller(), id));
}

Response UpdateGroup(Call& call, const Json& fields) {
  return SendGroup(call, ChangeGroup(call.catalog, call.caller(), Group(call)["id"], fields));
}

/// Puts the path's `item` in that field of a change.
Response UpdateGroupBy(Call& call, const char* field) {
  return UpdateGroup(call, {{field, call.Parameter("item")}});
}

Handlers CommandHandlers() {
  return {
      {"createCommand", CreateCommand},
      {"listCommands",
       [](Call& call) {
         return JsonResponse(ListCommands(call.catalog, call.caller(), call.parameters));
       }},
      {"getCommand", [](Call& call) { return JsonResponse(Command(call)); }},
      {"killCommand",
       [](Call& call) {
         if (TextOf(call.Body({"status"}), "status") != "kill")
           throw Error(Code::kUsage, "status must be kill");
         return JsonResponse(KillCommand(call.catalog, call.caller(), call.id()));
       }},
      {"getCommandLog", SendLog},
      {"getCommandResults",
       [](Call& call) {
         Command(call);
         return JsonResponse({{"inline", true}, {"results", ""}});
       }},
      {"getCommandJobs",
       [](Call& call) {
         Command(call);
         return JsonResponse(Json::array());
       }},
      {"getOpenApi",
       [](Call& /*call*/) { return Response{200, "application/yaml", std::string(kQuboleApi)}; }},
  };
}

Handlers TapHandlers() {
  return {
      {"createTap",
       [](Call& call) {
         return JsonResponse(DescribeTap(
             call.catalog, SaveTap(call.catalog, call.caller(), Fields(call), std::nullopt)));
       }},
      {"listTaps",
       [](Call& call) {
         return JsonResponse(ListTaps(call.catalog, call.caller(), call.parameters));
       }},
      {"getTap", [](Call& call) { return JsonResponse(DescribeTap(call.catalog, Tap(call))); }},
      {"updateTap",
       [](Call& call) {
         const Json fields = Fields(call);
         return JsonResponse(
             DescribeTap(call.catalog, SaveTap(call.catalog, call.caller(), fields, Tap(call))));
       }},
      {"deleteTap",
       [](Call& call) {
         Remove(call.catalog, call.caller(), Tap(call).id, false);
         return Success();
       }},
      {"listTapTables",
       [](Call& call) {
         return Response{200, "application/json",
                         Gather(call, "tables", {{"object", Tap(call).id}})};
       }},
  };
}

Handlers GroupHandlers() {
  return {
      {"createGroup",
       [](Call& call) {
         return SendGroup(call, ChangeGroup(call.catalog, call.caller(), 0, Fields(call)));
       }},
      {"listGroups",
       [](Call& call) {
         return JsonResponse(PageOfGroups(call.catalog, call.caller(), call.parameters));
       }},
      {"getGroup", [](Call& call) { return JsonResponse(Group(call)); }},
      {"updateGroup", [](Call& call) { return UpdateGroup(call, Fields(call)); }},
      {"deleteGroup",
       [](Call& call) {
         RemoveGroup(call.catalog, call.caller(), Group(call)["name"]);
         return Success();
       }},
      {"duplicateGroup",
       [](Call& call) {
         return SendGroup(call,
                          DuplicateGroup(call.catalog, call.caller(), call.id(), Fields(call)));
       }},
      {"listGroupRoles",
       [](Call& call) { return JsonResponse({{"roles", Group(call)["roles"]}}); }},
      {"listGroupUsers",
       [](Call& call) { return JsonResponse({{"qbol_users", Group(call)["qbol_users"]}}); }},
      {"addMember", [](Call& call) { return UpdateGroupBy(call, "members"); }},
      {"removeMember", [](Call& call) { return UpdateGroupBy(call, "removed_members"); }},
      {"assignRole", [](Call& call) { return UpdateGroupBy(call, "roles"); }},
      {"unassignRole", [](Call& call) { return UpdateGroupBy(call, "removed_roles"); }},
  };
}

Handlers RoleHandlers() {
  return {
      {"createRole",
       [](Call& call) {
         return SendRole(call, ChangeRole(call.catalog, call.caller(), 0, Fields(call)));
       }},
      {"listRoles",
       [](Call& call) {
         return JsonResponse(PageOfRoles(call.catalog, call.caller(), call.parameters));
       }},
      {"getRole", [](Call& call) { return JsonResponse(Role(call)); }},
      {"updateRole",
       [](Call& call) {
         const Json fields = Fields(call);
         return SendRole(call, ChangeRole(call.catalog, call.caller(), Role(call)["id"], fields));
       }},
      {"deleteRole",
       [](Call& call) {
         RemoveRole(call.catalog, call.caller(), Role(call)["name"]);
         return Success();
       }},
      {"duplicateRole",
       [](Call& call) {
         return SendRole(call, DuplicateRole(call.catalog, call.caller(), call.id(), Fields(call)));
       }},
      {"listRoleGroups",
       [](Call& call) { return JsonResponse({{"groups", Role(call)["groups"]}}); }},
  };
}

}  // namespace

Handlers QuboleHandlers() {
  Handlers handlers = CommandHandlers();
  for (Handlers more : {TapHandlers(), GroupHandlers(), RoleHandlers()}) handlers.merge(more);
  return handlers;
}

}  // namespace wharf::server
