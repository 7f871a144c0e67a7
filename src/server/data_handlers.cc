#include "base/settings.h"
#include "base/strings.h"
#include "catalog/tokens.h"
#include "jobs/download.h"
#include "jobs/stored_sheet.h"
#include "server/errand_process.h"

namespace wharf::server {
namespace {

/// Refuses at once what the errand would refuse first.
Json OrderFor(Call& call, Right right) {
  Json order = call.parameters;
  order["object"] = call.caller().Load(call.catalog, call.id(), right).id;
  return order;
}

Response Errand(Call& call, std::string_view task, const Json& order) {
  return {200, "application/json", Gather(call, task, order)};
}

/// For an object that is not saved.
Response OfDraft(Call& call, std::string_view task,
                 std::initializer_list<std::string_view> fields) {
  const Json order = call.Body(fields);
  call.caller().Require(Right::kEdit, NormalPath(RequiredText(order, "path")));
  if (!order.contains("definition")) throw Error(Code::kUsage, "definition is required");
  return Errand(call, task, order);
}

Response Test(Call& call) {
  const Json order = OrderFor(call, Right::kUse);
  return Verdict([&] { Gather(call, "test", order); });
}

/// An error before the first byte is a reply of its own. One after it cuts the reply off.
Response Stream(Call& call, const Caller& caller, const Json& order) {
  const Object object = caller.Load(call.catalog, order["object"], Right::kDownload);
  const std::string sheet = KeptSheet(object, TextOf(order, "sheet"));
  const DownloadFormat& format = DownloadFormatNamed(TextOf(order, "format", "csv"));
  std::string name = sheet.empty() ? object.name() : sheet;
  if (const std::string ending = fmt::format(".{}", format.name); !name.ends_with(ending))
    name += ending;

  const auto errand = std::make_shared<ErrandProcess>(call.services, caller, "download", order);
  return {.media_type = std::string(format.media_type),
          .headers = {{"Content-Disposition",
                       fmt::format("attachment; filename=\"{0}\"; filename*=UTF-8''{0}",
                                   PercentEncode(name, "-._"))}},
          .stream = [errand,
                     first = errand->Read(call.request.has_client_left)](const ByteTaker& take) {
            try {
              for (std::string_view bytes = first; !bytes.empty();
                   bytes = errand->Read([] { return false; })) {
                if (!take(bytes)) return false;
              }
              return true;
            } catch (const Error&) {
              return false;
            }
          }};
}

Response Feed(Call& call) {
  const std::optional<Token> token =
      FindToken(call.catalog, TokenKind::kFeed, call.Parameter("secret"));
  if (!token) throw Error(Code::kNotFound, "there is no such link");
  const std::string format = TextOf(call.parameters, "format", "csv");
  if (format != "csv" && format != "json" && format != "parquet")
    throw Error(Code::kUsage, "a link gives csv, json or parquet");
  return Stream(
      call, {call.catalog, token->user},
      {{"object", token->object}, {"sheet", token->label}, {"format", format}, {"plain", true}});
}

}  // namespace

Handlers DataHandlers() {
  return {
      {"getRows", [](Call& call) { return Errand(call, "rows", OrderFor(call, Right::kView)); }},
      {"previewObject",
       [](Call& call) { return Errand(call, "preview", OrderFor(call, Right::kView)); }},
      {"previewDraft",
       [](Call& call) {
         return OfDraft(call, "preview", {"path", "definition", "sheet", "limit"});
       }},
      {"rehearseDraft",
       [](Call& call) { return OfDraft(call, "rehearse", {"path", "definition"}); }},
      {"checkMapping",
       [](Call& call) { return OfDraft(call, "mapping", {"path", "definition", "limit"}); }},
      {"rehearseJob",
       [](Call& call) { return Errand(call, "rehearse", OrderFor(call, Right::kRun)); }},
      {"testConnection", Test},
      {"download",
       [](Call& call) { return Stream(call, call.caller(), OrderFor(call, Right::kDownload)); }},
      {"getFeed", Feed},
  };
}

}  // namespace wharf::server
