#include "connectors/tableau/publication.h"

#include <nlohmann/json.hpp>

#include "base/strings.h"

namespace wharf::tableau {
namespace {

using Json = nlohmann::json;

constexpr const char* kNote = "publishing";

}  // namespace

Publication::Publication(const web::Address& address, const ExportRequest& request)
    : address_(address),
      request_(request),
      name_(fmt::format("tableau://{}/{}{}{}", LowerAscii(address.host), Join(address.path, "/"),
                        address.Setting("site").empty() ? "" : "?site=", address.Setting("site"))),
      server_(address, request),
      state_(name_, request),
      positions_(state_) {}

void Publication::Open() {
  state_.Lock();
  project_ = server_.RequireProject(std::span(address_.path).first(address_.path.size() - 1));
  if (!request_.owner.empty()) owner_ = server_.RequireUser(request_.owner);
  Settle();
  id_ = server_.FindDataSource(project_, address_.path.back());
  positions_.Attach("", id_);
}

void Publication::Settle() {
  Json note = state_.Read(kNote);
  if (note.is_null()) return;
  const std::string job = note.at("job");
  bool arrived = note.at("arrived");
  if (!arrived && request_.assume) {
    arrived = request_.assume == Assumption::kArrived;
  } else if (!arrived && !job.empty()) {
    try {
      arrived = server_.AwaitJob(job).succeeded;
    } catch (const Error& error) {
      if (error.code() != Code::kDatabase) throw;
      if (note.at("appends") && request_.mode == Mode::kAppend) throw Unknown(error.what());
    }
  } else if (!arrived && note.at("appends") && request_.mode == Mode::kAppend) {
    throw Unknown("an earlier run got no reply to its rows");
  }
  notes_.push_back(fmt::format("the rows of an interrupted run {}",
                               arrived ? "have arrived" : "did not arrive, or are sent again"));
  if (!arrived) return state_.Remove(kNote);
  const web::ServicePositions::Changes changes = note.at("positions");
  positions_.Expect(changes);
  positions_.Publish(changes, server_.FindDataSource(project_, address_.path.back()));
  settled_origin_ = note.at("origin");
  // It stays until this run ends, which may yet have to start again.
  note.update({{"arrived", true}, {"positions", Json::object()}});
  state_.Write(kNote, note);
}

Error Publication::Unknown(std::string_view why) const {
  Error error(Code::kOutcomeUnknown, "{}; {} holds either all of those rows or none", why, name_);
  return std::move(error).Hint(request_.mode == Mode::kAppend
                                   ? "run again; where Tableau cannot tell, look at the data "
                                     "source and pass --assume arrived or --assume lost"
                                   : "run again, which is harmless");
}

std::string Publication::StartJob(const Payload& payload, const std::string& actions) {
  if (!actions.empty()) return server_.UpdateData(payload, id_, actions);
  const bool replaces = request_.mode == Mode::kOverwrite || request_.mode == Mode::kRecreate;
  return server_.Publish(payload, project_, address_.path.back(),
                         replaces   ? IfExists::kOverwrite
                         : Exists() ? IfExists::kAppend
                                    : IfExists::kFail);
}

void Publication::Deliver(const Payload& payload, const std::string& actions,
                          const std::string& origin) {
  Json note = {{"job", ""},
               {"arrived", false},
               {"appends", request_.mode == Mode::kAppend},
               {"origin", origin},
               {"positions", positions_.changes()}};
  state_.Write(kNote, note);
  try {
    note["job"] = StartJob(payload, actions);
  } catch (const web::ReplyLost& lost) {
    throw Unknown(lost.what());
  } catch (const Error&) {
    state_.Remove(kNote);
    throw;
  }
  JobEnd end;
  try {
    state_.Write(kNote, note);
    end = server_.AwaitJob(note["job"]);
  } catch (const Error& error) {
    throw Unknown(error.what());
  }
  if (!end.succeeded) {
    state_.Remove(kNote);
    throw Error(Code::kDatabase, "Tableau did not take the rows, as its job {} says: {}",
                note["job"].get<std::string>(), end.why)
        .Hint(Exists() ? "the columns must be the data source's own; set their types with --type"
                       : "");
  }
  try {
    id_ = server_.FindDataSource(project_, address_.path.back());
    Conclude();
  } catch (const Error& error) {
    throw Error(Code::kOutcomeUnknown, "{} has the rows, but the run did not end: {}", name_,
                error.what())
        .Hint("run the same export again, which does not add them twice");
  }
}

void Publication::Conclude() {
  positions_.Publish(positions_.changes(), id_);
  if (!owner_.empty()) server_.SetOwner(id_, owner_);
  state_.Remove(kNote);
}

}  // namespace wharf::tableau
