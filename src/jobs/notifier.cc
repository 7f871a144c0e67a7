#include "jobs/notifier.h"

#include "base/cancel.h"
#include "base/secrets.h"
#include "base/settings.h"
#include "base/terminal_text.h"
#include "base/units.h"
#include "catalog/accounts.h"
#include "connectors/web/exchange.h"
#include "connectors/web/mail.h"
#include "jobs/mailer.h"
#include "jobs/reach.h"
#include "jobs/runs.h"
#include "jobs/sealing.h"

namespace wharf {
namespace {

using namespace std::chrono_literals;

constexpr int64_t kMostTries = 11;

void Mail(Catalog& catalog, const std::string& to, const Json& run) {
  const std::string status = run["status"];
  const std::string subject = fmt::format("Wharf: {} {}", TextOf(run, "path"),
                                          status == "done"     ? "succeeded"
                                          : status == "failed" ? "failed"
                                                               : "has an unknown outcome");
  const Json& error = MemberOf(run["report"], "error");
  std::string body = fmt::format("{}.\n\nRun {}, from {} to {}.\n", subject, CountOf(run, "id", 0),
                                 TextOf(run, "started_at"), TextOf(run, "ended_at"));
  body += error.is_null()
              ? fmt::format("{} written, {} rejected.\n", Counted(run["rows"], "row"),
                            FormatCount(run["rejected"]))
              : fmt::format("{}\n{}\n", error.value("message", ""), error.value("hint", ""));
  body += fmt::format("\nThe log: {}/runs/{}\n", ServerUrl(catalog), CountOf(run, "id", 0));
  SendMail(catalog, to, subject, body);
}

void Post(Catalog& catalog, const Object& object, const Json& recipient, const Json& run) {
  const std::optional<Referent> to = ReferenceIn(catalog, recipient);
  if (to) Caller(catalog, object.owner).Require(Right::kUse, to->object.path);
  const std::string url = ExpandPlaceholders(to ? Below(LocationOf(catalog, to->object), to->rest)
                                                : Unseal(catalog, object, "notify", recipient));
  const std::string body = ToText(run);
  const web::Exchanger::Outcome outcome = web::Exchanger("", 15s).Exchange(
      {"POST", url, web::Request::Effect::kOnce, {"Content-Type: application/json"}, body}, 0s);
  // libcurl's own words could show the URL.
  if (outcome.response.status == 0) throw Error(Code::kUnavailable, "there was no reply");
  if (!outcome.response.IsSuccess())
    throw Error(Code::kUnavailable, "the reply was HTTP {}", outcome.response.status);
}

void Send(Catalog& catalog, const Json& notice) {
  const Json run = DescribeRun(catalog, {}, notice["run"]);
  const Json recipient = StoredJson(notice["recipient"]);
  const bool is_mail = recipient.is_string() && web::IsMailAddress(recipient.get<std::string>());
  const std::string name = is_mail ? recipient.get<std::string>() : "a webhook";
  const File log = OpenLog(catalog, run["object"], run["id"]);
  try {
    is_mail ? Mail(catalog, name, run)
            : Post(catalog, LoadObject(catalog, run["object"]), recipient, run);
    WriteLog(log, "Notified " + name + ".");
  } catch (const Error& error) {
    const bool gives_up = notice["tries"] >= kMostTries;
    WriteLog(log, fmt::format("Could not notify {}: {}; {}.", name, Printable(error.what()),
                              gives_up ? "that was the last try" : "it is tried again later"));
    if (!gives_up) return;
  }
  catalog.Change("DELETE FROM outbox WHERE id = ?", {notice["id"]});
}

}  // namespace

void SendNotices(Catalog& catalog) {
  while (!StopRequested()) {
    const int64_t id =
        catalog.Number("SELECT id FROM outbox WHERE due_at <= ? LIMIT 1", {NowMillis()});
    if (id == 0) return;
    // Putting it off, by a minute and then twice as long each time, claims it too.
    const Json notice = catalog.Row(
        "UPDATE outbox SET due_at = ?1 + (60000 << tries), tries = tries + 1 WHERE id = ?2 AND "
        "due_at <= ?1 RETURNING *",
        {NowMillis(), id});
    if (!notice.is_null()) Send(catalog, notice);
  }
}

}  // namespace wharf
