#include <fcntl.h>

#include "base/private_folder.h"
#include "base/settings.h"
#include "base/units.h"
#include "engine/options.h"
#include "jobs/definition.h"
#include "jobs/library.h"
#include "jobs/runs.h"
#include "server/api.h"

namespace wharf::server {
namespace {

/// What a definition names and is not there is a fault of the body, not of the request's path.
template <typename Save>
auto Saving(Save save) {
  try {
    return save();
  } catch (const Error& error) {
    if (error.code() != Code::kNotFound) throw;
    throw HttpError(422, error);
  }
}

/// An upload's rows are read with its new types at once.
int64_t RunIfDue(Call& call, const Saved& saved, bool is_asked) {
  const bool is_new_upload =
      saved.object.kind == ObjectKind::kUpload && saved.change != Saved::Change::kUnchanged;
  if (is_new_upload) return Enqueue(call.catalog, saved.object.id, {.user = call.caller().name()});
  return is_asked ? Submit(call.catalog, call.caller(), saved.object.id, Json::object()) : 0;
}

Response SaveOne(Call& call, Catalog::Transaction& transaction, const Draft& draft, bool runs) {
  const Saved saved = Saving([&] {
    return SaveObjects(call.catalog, call.caller(), {&draft, 1}, ServerBase(call.catalog)).front();
  });
  const int64_t run = RunIfDue(call, saved, runs);
  transaction.Commit();
  const Json awaited = run == 0 ? Json() : AwaitRun(call, run);
  Json described = DescribeObject(call.catalog, call.caller(), saved.object.id);
  if (run != 0) described["run"] = awaited;
  return JsonResponse(described, saved.change == Saved::Change::kCreated ? 201 : 200);
}

Response CreateObject(Call& call) {
  const Json body = call.Body({"kind", "path", "definition", "run"});
  Draft draft = {KindNamed(RequiredText(body, "kind")), RequiredText(body, "path"),
                 body.value("definition", Json::object())};
  Catalog::Transaction transaction(call.catalog);
  draft.path =
      NormalPath(draft.kind == ObjectKind::kConnection ? ConnectionPath(call.catalog, draft.path)
                                                       : draft.path);
  RequireEdit(call.caller(), draft.kind, draft.path);
  if (FindObjectAt(call.catalog, draft.path))
    throw Error(Code::kRefused, "{} already exists", draft.path);
  return SaveOne(call, transaction, draft, FlagOf(body, "run"));
}

Response UpdateObject(Call& call) {
  const Json body = call.Body({"definition", "version", "run"});
  Catalog::Transaction transaction(call.catalog);
  const Object object = call.caller().Load(call.catalog, call.id(), Right::kView);
  if (CountOf(body, "version", object.version) != object.version)
    throw Error(Code::kRefused, "{} has been saved since, and is now at version {}", object.path,
                object.version);
  return SaveOne(call, transaction, {object.kind, object.path, MemberOf(body, "definition")},
                 FlagOf(body, "run"));
}

Response Upload(Call& call) {
  constexpr uint64_t kUsualLimit = 10 * 1024 * kMiB;
  Draft draft = {ObjectKind::kUpload, NormalPath(RequiredText(call.parameters, "path"))};
  call.caller().Require(Right::kEdit, draft.path);
  const std::string name =
      TextOf(call.parameters, "name", draft.path.substr(draft.path.rfind('/') + 1));
  CheckName(name);
  const PrivateFolder folder(ScratchFolder(call.catalog));
  draft.new_file = folder.path() / "upload";
  File file = File::Open(draft.new_file, O_WRONLY | O_CREAT);
  call.ReadBody(Setting("server.max-upload").and_then(ParseBytes).value_or(kUsualLimit),
                [&](std::string_view bytes) { file.WriteBehind(bytes); });
  file.Sync();
  Catalog::Transaction transaction(call.catalog);
  if (const std::optional<Object> earlier = FindObjectAt(call.catalog, draft.path))
    draft.definition = earlier->definition;
  draft.definition["file"] = name;
  return SaveOne(call, transaction, draft, false);
}

Response Apply(Call& call) {
  const std::string text = call.Text(4 * kMiB);
  const std::vector<Draft> drafts = DraftsInYaml(call.catalog, call.caller(), text, {});
  Catalog::Transaction transaction(call.catalog);
  const std::vector<Saved> saved = Saving(
      [&] { return SaveObjects(call.catalog, call.caller(), drafts, ServerBase(call.catalog)); });
  for (const Saved& one : saved) RunIfDue(call, one, false);
  if (!FlagOf(call.parameters, "dry_run")) transaction.Commit();
  return Items(DescribeSaved(saved));
}

Response List(Call& call) {
  return JsonResponse(ListObjects(
      call.catalog, call.caller(),
      {call.Parameter("folder"), TextOf(call.parameters, "under", "/"), call.Parameter("kind"),
       call.Parameter("search"), call.Parameter("after"), call.PageSize()}));
}

Response ListOptions(Call& /*call*/) {
  constexpr auto kArities = std::to_array<std::string_view>({"flag", "one", "repeated"});
  Json options = Json::array();
  for (const OptionGroup& group : OptionGroups()) {
    for (const Option& option : group.options)
      options.push_back({{"name", option.name},
                         {"group", group.title},
                         {"arity", kArities.at(std::to_underlying(option.arity))},
                         {"values", option.placeholder},
                         {"help", option.help}});
  }
  return Items(options);
}

Response NextTimes(Call& call) {
  const Cron cron(RequiredText(call.parameters, "cron"), TextOf(call.parameters, "zone", "UTC"));
  Json times = Json::array();
  for (auto time = std::chrono::floor<std::chrono::seconds>(CurrentTime());
       std::ssize(times) < call.PageSize();)
    times.push_back(IsoTime(time = cron.Next(time)));
  return Items(times);
}

}  // namespace

Handlers ObjectHandlers() {
  return {
      {"listObjects", List},
      {"createObject", CreateObject},
      {"getObject",
       [](Call& call) {
         return JsonResponse(DescribeObject(call.catalog, call.caller(), call.id()));
       }},
      {"updateObject", UpdateObject},
      {"deleteObject",
       [](Call& call) {
         Remove(call.catalog, call.caller(), call.id(), FlagOf(call.parameters, "recursive"));
         return NoContent();
       }},
      {"moveObject",
       [](Call& call) {
         Move(call.catalog, call.caller(), call.id(), RequiredText(call.Body({"path"}), "path"));
         return JsonResponse(DescribeObject(call.catalog, call.caller(), call.id()));
       }},
      {"uploadFile", Upload},
      {"apply", Apply},
      {"dump",
       [](Call& call) {
         return Response{200, "application/yaml",
                         DumpYaml(call.catalog, call.caller(), call.Parameter("under"))};
       }},
      {"listResults",
       [](Call& call) {
         return JsonResponse(DescribeResults(call.catalog, call.caller(), call.id()));
       }},
      {"listFeeds",
       [](Call& call) { return Items(ListFeeds(call.catalog, call.caller(), call.id())); }},
      {"createFeed",
       [](Call& call) {
         return JsonResponse(
             AddFeed(call.catalog, call.caller(), call.id(), TextOf(call.Body({"sheet"}), "sheet")),
             201);
       }},
      {"deleteFeed",
       [](Call& call) {
         RemoveFeed(call.catalog, call.caller(), call.id());
         return NoContent();
       }},
      {"listOptions", ListOptions},
      {"listScheduleTimes", NextTimes},
      {"getOpenApi",
       [](Call& /*call*/) { return Response{200, "application/yaml", std::string(kOpenApi)}; }},
  };
}

}  // namespace wharf::server
