#include <fcntl.h>

#include "base/cancel.h"
#include "base/units.h"
#include "jobs/runs.h"
#include "server/call.h"

namespace wharf::server {
namespace {

/// From the parameter `offset` on, as far as it has been written.
Response SendFile(Call& call, RunFile kind, std::string media_type) {
  const std::filesystem::path path = FileOfRun(call.catalog, call.caller(), call.id(), kind);
  Response response = {.media_type = std::move(media_type)};
  if (!std::filesystem::exists(path)) return response;
  response.stream = [file = std::make_shared<File>(File::Open(path, O_RDONLY)),
                     offset = CountOf(call.parameters, "offset", 0)](const ByteTaker& take) {
    try {
      std::string block(64 * kKiB, '\0');
      for (uint64_t at = offset;; at += block.size()) {
        const size_t count = file->ReadAt(at, block);
        if (!take({block.data(), count})) return false;
        if (count < block.size()) return true;
      }
    } catch (const Error&) {
      return false;
    }
  };
  return response;
}

Response Metrics(Call& call) {
  call.caller().Require(Right::kView, "/");
  std::string text;
  const auto add = [&](std::string_view name, std::string_view type, std::string_view help,
                       std::string_view label, const std::vector<Json>& rows) {
    text += fmt::format("# HELP wharf_{0} {1}\n# TYPE wharf_{0} {2}\n", name, help, type);
    for (const Json& row : rows)
      text += fmt::format(
          "wharf_{}{} {}\n", name,
          label.empty() ? "" : fmt::format("{{{}=\"{}\"}}", label, ScalarText(row.front(), label)),
          ToText(row.back()));
  };
  Catalog& catalog = call.catalog;
  add("runs", "gauge", "Runs in the history.", "status",
      catalog.Rows(
          R"(SELECT value, (SELECT count(*) FROM runs WHERE status = value) FROM json_each('["queued", "running", "done", "failed", "cancelled", "unknown"]'))"));
  add("objects", "gauge", "Objects in the catalog.", "kind",
      catalog.Rows("SELECT kind, count(*) FROM objects GROUP BY kind"));
  add("failing_objects", "gauge", "Objects whose last run did not succeed.", "",
      catalog.Rows("SELECT count(*) FROM objects o WHERE (SELECT status FROM runs WHERE object = "
                   "o.id ORDER BY id DESC LIMIT 1) IN ('failed', 'unknown')"));
  add("queue_wait_seconds", "gauge", "How long the oldest queued run has waited.", "",
      catalog.Rows(
          "SELECT coalesce((? - min(queued_at)) / 1000, 0) FROM runs WHERE status = 'queued'",
          {NowMillis()}));
  add("unsent_notices", "gauge", "Mails and webhooks that are still to be sent.", "",
      catalog.Rows("SELECT count(*) FROM outbox"));
  std::vector<Json> replies;
  replies.reserve(call.services.replies.size());
  for (const auto& count : call.services.replies)
    replies.push_back(Json::array({fmt::format("{}xx", replies.size() + 1), count.load()}));
  add("http_replies_total", "counter", "Replies since the server started.", "class", replies);
  return {200, "text/plain; version=0.0.4", text};
}

}  // namespace

Json AwaitRun(Call& call, int64_t run) {
  using namespace std::chrono_literals;
  const auto end =
      std::chrono::steady_clock::now() +
      std::chrono::seconds(std::min<int64_t>(CountOf(call.parameters, "wait", 0), 600));
  if (call.request.method != "GET") call.services.wake_dispatcher();
  while (true) {
    const uint64_t rings = call.services.run_ended.rings();
    Json described = DescribeRun(call.catalog, call.caller(), run);
    if (HasEnded(described) || std::chrono::steady_clock::now() >= end || StopRequested() ||
        call.request.has_client_left())
      return described;
    // The workers of other processes do not ring.
    call.services.run_ended.Await(rings, 100ms);
  }
}

Handlers RunHandlers() {
  return {
      {"listRuns",
       [](Call& call) {
         return JsonResponse(
             ListRuns(call.catalog, call.caller(),
                      {CountOf(call.parameters, "object", 0), call.Parameter("status"),
                       CountOf(call.parameters, "after", 0), call.PageSize(),
                       call.Parameter("search"), call.Parameter("tag")}));
       }},
      {"startRun",
       [](Call& call) {
         // A wrong one is refused before anything is queued.
         CountOf(call.parameters, "wait", 0);
         return JsonResponse(AwaitRun(call, Submit(call.catalog, call.caller(), call.id(),
                                                   call.Body({"reset", "assume"}))),
                             201);
       }},
      {"getRun", [](Call& call) { return JsonResponse(AwaitRun(call, call.id())); }},
      {"cancelRun",
       [](Call& call) {
         Cancel(call.catalog, call.caller(), call.id());
         return JsonResponse(AwaitRun(call, call.id()));
       }},
      {"getLog",
       [](Call& call) { return SendFile(call, RunFile::kLog, "text/plain; charset=utf-8"); }},
      {"getRejects",
       [](Call& call) { return SendFile(call, RunFile::kRejects, "application/jsonl"); }},
      {"getMetrics", Metrics},
      {"getHealth",
       [](Call& call) {
         call.catalog.Fact("identity");
         return JsonResponse({{"status", "ok"}});
       }},
  };
}

}  // namespace wharf::server
