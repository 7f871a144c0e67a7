#include "connectors/hive/desk.h"

#include <algorithm>

#include "base/random_id.h"
#include "base/strings.h"
#include "connectors/hive/ddl.h"
#include "connectors/storage/folder_lock.h"
#include "connectors/storage/whole_files.h"

namespace wharf::hive {
namespace {

/// Holds the name of a draft from before it is created, for the next run to drop.
constexpr const char* kDraftNote = "_wharf-draft";

Error Unreachable(const std::string& subject, const std::string& location) {
  return {Code::kIo, "{} is in {}, which cannot be reached from here", subject, location};
}

}  // namespace

Desk::Desk(Session& session, TableName table, const ExportRequest& request)
    : session_(session), catalog_(session), name_(std::move(table)), request_(request) {
  if (request.staging.empty()) {
    const std::string location = catalog_.LocationOf(name_.schema);
    std::optional<Location> folder = folders_.Reach(location);
    // A new warehouse has no folder until its first table.
    if (!folder && folders_.Reach(wharf::FolderOf(location))) folder = folders_.Find(location);
    if (!folder) {
      throw Unreachable("the database " + Quoted(name_.schema), location)
          .Hint("name a folder for the files on their way with --staging");
    }
    location_ = *folder;
  } else {
    location_ = LocateFolder("staging", request.staging);
  }
  folders_.Know(location_);
  location_.path += fmt::format("_wharf-{}/", PercentEncode(name_.Text(), "._"));
}

Desk::~Desk() {
  try {
    const Session::Uninterrupted patient(session_);
    if (has_begun_) Lock();
    if (!request_.dry_run) location_.storage->RemoveIfEmpty(location_.path);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next run does it.
  }
}

const Definition* Desk::Table() {
  if (!knows_table_) {
    const std::string draft = Steps::Parse(Intent::Read(location_).value_or(Intent()).steps).draft;
    table_ = draft.empty() ? std::nullopt : catalog_.Describe({name_.schema, draft});
    if (!table_) table_ = catalog_.Describe(name_);
    knows_table_ = true;
  }
  return table_ ? &*table_ : nullptr;
}

Location Desk::FolderOf(const Definition& table) {
  if (std::optional<Location> folder = folders_.Reach(table.location)) return *folder;
  throw Unreachable(catalog_.NameOf(name_), table.location)
      .Hint("Wharf writes the table's files itself, so run it where that folder can be written");
}

std::string Desk::Signature() const { return location_.storage->Resolve(location_.path); }

std::optional<Intent> Desk::Notice() {
  const Definition* const table = Table();
  return (table == nullptr ? std::nullopt : folders_.Reach(table->location)).and_then(Intent::Read);
}

void Desk::PostNotice(const Intent& intent) {
  has_begun_ = true;
  Intent{.workspace = intent.workspace, .steps = {Signature()}}.Record(FolderOf(*Table()));
}

void Desk::RemoveNotice() {
  const Location folder = FolderOf(*Table());
  folder.storage->Remove(folder.path + kIntentName);
  folder.storage->Sync(std::array{folder.path});
}

bool Desk::IsInForce(const Intent& intent) {
  const std::optional<Intent> notice = Notice();
  return notice && notice->workspace == intent.workspace;
}

/// Whether the table that it was meant for is gone, or another has taken the name of a new one.
bool Desk::IsVoid(const Intent& intent) {
  if (Table() == nullptr) return true;
  // A folder that cannot be reached for now may still hold the notice.
  FolderOf(*Table());
  if (IsInForce(intent))
    return Table()->name != name_ && Steps::Parse(intent.steps).retired.empty() &&
           catalog_.Describe(name_);
  return std::ranges::any_of(intent.additions, [&](const Intent::Addition& addition) {
    return location_.storage->Stat(location_.path + addition.staged).Exists();
  });
}

void Desk::DropDraft() {
  const std::optional<std::string> name = ReadText(*location_.storage, location_.path + kDraftNote);
  if (!name) return;
  table_ =
      name->starts_with(kDraftPrefix) ? catalog_.Describe({name_.schema, *name}) : std::nullopt;
  knows_table_ = true;
  if (table_) {
    const std::string drop = DropTable(table_->name);
    if (Notice().value_or(Intent()).steps == std::vector{Signature()}) RemoveNotice();
    session_.Execute(drop);
  }
  knows_table_ = false;
  location_.storage->Remove(location_.path + kDraftNote);
}

std::unique_ptr<Claim> Desk::Lock() {
  std::unique_ptr<Claim> lock = LockFolder(location_, request_.lock_timeout);
  knows_table_ = false;
  if (const std::optional<Intent> pending = Intent::Read(location_)) {
    if (!IsVoid(*pending)) return lock;
    Intent::DropRecord(location_, *lock);
    knows_table_ = false;
  }
  DropDraft();
  const std::optional<Intent> notice = Notice();
  if (notice && notice->steps != std::vector{Signature()}) {
    throw Error(Code::kUnavailable, "an export to {} by way of {} is not complete",
                catalog_.NameOf(name_),
                notice->steps.empty() ? "its folder" : wharf::FolderOf(notice->steps.front()))
        .Hint("wait for that export to end; if it has died, run it again, with the same --staging");
  }
  if (notice) RemoveNotice();
  return lock;
}

const Definition& Desk::MakeDraft(const Definition& table) {
  const TableName name = {name_.schema, std::string(kDraftPrefix) + RandomId()};
  has_begun_ = true;
  WriteText(*location_.storage, location_.path + kDraftNote, name.name);
  session_.Execute(CreateTable(table, name));
  table_ = catalog_.Describe(name);
  if (!table_)
    throw Error(Code::kUnavailable, "{} was dropped as soon as it was made", catalog_.NameOf(name));
  return *table_;
}

void Desk::TakeName(const Steps& steps) {
  const TableName retired = {name_.schema, steps.retired};
  if (const TableName draft = Table()->name; draft != name_) {
    if (!steps.retired.empty()) {
      const std::vector<std::string> tables = catalog_.Tables(name_.schema);
      if (std::ranges::contains(tables, name_.name) && !std::ranges::contains(tables, retired.name))
        session_.Execute(RenameTable(name_, retired));
    }
    knows_table_ = false;
    session_.Execute(RenameTable(draft, name_));
  }
  if (!steps.retired.empty()) session_.Execute(DropTable(retired));
}

void Desk::Complete(const Intent& intent, const Claim& lock) {
  const Session::Uninterrupted patient(session_);
  has_begun_ = false;
  if (IsInForce(intent)) {
    const Steps steps = Steps::Parse(intent.steps);
    const Definition table = *Table();
    const Location folder = FolderOf(table);
    const auto execute = [&](const std::string& statement) {
      lock.Confirm();
      session_.Execute(statement);
    };
    intent.AddFiles(location_, folder, lock);
    std::ranges::for_each(AddPartitions(table, steps.added, session_.IsSpark()), execute);
    std::ranges::for_each(DropPartitions(table.name, steps.dropped), execute);
    intent.RemoveFiles(folder, lock);
    for (const std::string& partition : steps.changed)
      execute(DistrustStatistics(table.name, partition));
    lock.Confirm();
    TakeName(steps);
    RemoveNotice();
  }
  location_.storage->Remove(location_.path + kDraftNote);
  Intent::DropRecord(location_, lock);
}

}  // namespace wharf::hive
