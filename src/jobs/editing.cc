#include "jobs/editing.h"

#include <fcntl.h>

#include <algorithm>
#include <ranges>

#include "base/file.h"
#include "base/random_id.h"
#include "base/strings.h"
#include "base/units.h"
#include "jobs/definition.h"
#include "jobs/reach.h"
#include "jobs/sealing.h"
#include "jobs/sweeper.h"

namespace wharf {
namespace {

namespace fs = std::filesystem;

void AnchorConnection(Catalog& catalog, const Caller& caller, Json& definition, const Json& earlier,
                      const fs::path& base) {
  for (const char* secret : {"password", "token"}) {
    if (TextOf(definition, secret).starts_with("${"))
      definition[secret] = Anchored(definition[secret], base);
  }
  const std::string url = definition["url"] = Anchored(TextOf(definition, "url"), base);
  if (!caller.IsLocal() && url != TextOf(earlier, "url") &&
      (IsLocalPath(url) || LowerAscii(url).starts_with("file:")))
    RequireAllowedPath(catalog, url, AllowedFolders(catalog));
}

/// Gives a connection the number of its field `id`, by which scripts know it.
void Renumber(Catalog& catalog, const Caller& caller, const Object& connection) {
  const int64_t number = CountOf(connection.definition, "id", 0);
  const int64_t holder =
      catalog.Number("SELECT object FROM connection_numbers WHERE number = ?", {number});
  if (number == 0 || holder == connection.id) return;
  caller.RequireAdmin();
  if (holder != 0) {
    throw Error(Code::kRefused, "the connection {} has the id {}",
                LoadObject(catalog, holder).name(), number)
        .Hint("give that one another first");
  }
  catalog.Change("UPDATE connection_numbers SET number = ? WHERE object = ?",
                 {number, connection.id});
}

/// Returns where the file now is too, within the object's data.
std::string LinkIn(Catalog& catalog, int64_t object, const fs::path& file,
                   const std::string& name) {
  CheckName(name);
  if (!fs::is_regular_file(file)) throw Error(Code::kNotFound, "{} is not a file", file.string());
  const fs::path stored = fs::path("upload-" + RandomId()) / name;
  const fs::path copy = DataFolder(catalog, object) / stored;
  fs::create_directories(copy.parent_path());
  fs::create_hard_link(file, copy);
  for (fs::path path = copy; path != catalog.home(); path = path.parent_path())
    File::Open(path, O_RDONLY).Sync();
  return stored;
}

bool HasSameContent(const fs::path& a, const fs::path& b) {
  if (!fs::is_regular_file(a) || !fs::is_regular_file(b) || fs::file_size(a) != fs::file_size(b))
    return false;
  const File first = File::Open(a, O_RDONLY);
  const File second = File::Open(b, O_RDONLY);
  std::string one(kMiB, '\0');
  std::string other = one;
  for (uint64_t at = 0; first.ReadAt(at, one) + second.ReadAt(at, other) > 0; at += kMiB) {
    if (one != other) return false;
  }
  return true;
}

void KeepUpload(Catalog& catalog, const Draft& draft, Object& object, const Object& earlier) {
  const std::string had = TextOf(earlier.definition, "file");
  const std::string name = fs::path(TextOf(draft.definition, "file")).filename();
  const bool has_same_name = fs::path(had).filename() == name;
  if (draft.new_file.empty() && !has_same_name)
    throw Error(Code::kUsage, "the file {} has not been uploaded", Quoted(name));
  const bool stays =
      draft.new_file.empty() ||
      (has_same_name && HasSameContent(draft.new_file, DataFolder(catalog, object.id) / had));
  object.definition["file"] = stays ? had : LinkIn(catalog, object.id, draft.new_file, name);
}

void CheckUse(const Object& object, const PlaceField& place, const Referent& to) {
  const std::string_view kind = KindName(to.object.kind);
  if ((place.name == "upload" || place.name == "import") && place.name != kind)
    throw Error(Code::kUsage, "{} is no {}", to.object.path, place.name);
  if (to.object.kind == ObjectKind::kConnection) return;
  if (object.kind == ObjectKind::kLink)
    throw Error(Code::kUsage, "a link points at a location or a connection");
  const Json sheet = MemberOf(SheetsOf(to.object), to.rest);
  if (!FlagOf(sheet, "keep"))
    throw Error(Code::kRefused, "{} has no kept sheet {}", to.object.path, Quoted(to.rest))
        .Hint("give that sheet keep: true");
  if (IntakeOf(*place.fields) != Intake::kInactive && !IsIncremental(sheet))
    throw Error(Code::kRefused, "incremental needs an incremental input, which {} {} is not",
                to.object.path, to.rest)
        .Hint("give that one a track column");
  const bool is_export_only =
      to.object.kind == ObjectKind::kWorkbook && ResultsKept(to.object.definition) == 0;
  if (object.kind == ObjectKind::kJob && is_export_only && object.definition.contains("schedule") &&
      !ScheduleOf(object.definition).follows_inputs)
    throw Error(Code::kRefused,
                "{} is export only, so after-workbook is the only schedule of its jobs",
                to.object.path);
}

/// What holds between an object and those that it uses.
void CheckUses(Catalog& catalog, Object object) {
  bool has_input = false;
  for (const PlaceField& place : PlacesOf(object.kind, object.definition)) {
    const std::optional<Referent> to = ReferenceIn(catalog, *place.value);
    if (to) CheckUse(object, place, *to);
    has_input |= to && to->object.HasResults();
  }
  if (ScheduleOf(object.definition).follows_inputs && !has_input)
    throw Error(
        Code::kRefused,
        "its schedule follows its inputs, but none of them is a workbook, an import or an upload");
  if (catalog.Number("WITH RECURSIVE upstream(id) AS (SELECT input FROM uses WHERE object = ?1 "
                     "UNION SELECT input FROM uses JOIN upstream ON object = id) SELECT count(*) "
                     "FROM upstream WHERE id = ?1",
                     {object.id}) > 0)
    throw Error(Code::kRefused, "it would depend on its own result, in a cycle");
}

void Store(Catalog& catalog, Object& object, const Object& earlier) {
  StoreObject(catalog, object);
  catalog.Change("DELETE FROM uses WHERE object = ?", {object.id});
  for (const PlaceField& place : PlacesOf(object.kind, object.definition)) {
    if (place.value->is_object())
      catalog.Change("INSERT OR IGNORE INTO uses VALUES (?, ?)", {object.id, (*place.value)["id"]});
  }
  if (MemberOf(object.definition, "schedule") == MemberOf(earlier.definition, "schedule")) return;
  catalog.Change("UPDATE objects SET next_run_at = ? WHERE id = ?",
                 {NextRunAfter(object.definition, CurrentTime()), object.id});
}

/// A job that is new to an export-only workbook holds its latest result.
void ExpectDelivery(Catalog& catalog, const Object& job) {
  catalog.Change("DELETE FROM deliveries WHERE job = ?", {job.id});
  const std::optional<Referent> to = ReferenceIn(catalog, job.definition["source"]);
  if (to && to->object.kind == ObjectKind::kWorkbook && ResultsKept(to->object.definition) == 0)
    catalog.Change(
        "INSERT INTO deliveries (job, result) SELECT ?, run FROM results WHERE object = ? ORDER BY "
        "run DESC LIMIT 1",
        {job.id, to->object.id});
}

/// A connection is referred to as `@name`, which must not read as the login of a URL.
void RequireUsableName(const Object& object) {
  if (object.kind == ObjectKind::kConnection &&
      object.name().find_first_of("@:") != std::string::npos)
    throw Error(Code::kUsage, "a connection's name has no @ or :");
}

/// Creates it without a definition if it is missing, so that others can refer to it.
Saved Reserve(Catalog& catalog, const Caller& caller, const Draft& draft) {
  Object object = {.kind = draft.kind, .path = NormalPath(draft.path), .owner = caller.id()};
  RequireEdit(caller, object.kind, object.path);
  RequireUsableName(object);
  if (std::optional<Object> found = FindObjectAt(catalog, object.path)) {
    if (found->kind != draft.kind)
      throw Error(Code::kRefused, "the {} has that path", KindName(found->kind));
    return {std::move(*found), Saved::Change::kUpdated};
  }
  StoreObject(catalog, object);
  return {std::move(object), Saved::Change::kCreated};
}

void Define(Catalog& catalog, const Caller& caller, const Draft& draft, const fs::path& base,
            Saved& saved) {
  const Object& earlier = saved.object;
  Object object = Resolved(catalog, caller, draft, base);
  object.id = earlier.id;
  if (object.kind == ObjectKind::kConnection) {
    AnchorConnection(catalog, caller, object.definition, earlier.definition, base);
    Renumber(catalog, caller, object);
  }
  if (object.kind == ObjectKind::kUpload) KeepUpload(catalog, draft, object, earlier);
  const bool has_same_secrets = Seal(catalog, caller, object, earlier);
  const bool has_owner =
      earlier.owner == 0 ||
      catalog.Number("SELECT count(*) FROM users WHERE id = ?", {earlier.owner}) > 0;
  if (saved.change == Saved::Change::kUpdated && has_same_secrets && has_owner &&
      object.definition == earlier.definition) {
    saved.change = Saved::Change::kUnchanged;
    return;
  }
  if (saved.change == Saved::Change::kUpdated) PlanSweeps(catalog, object.id);
  Store(catalog, object, earlier);
  const bool is_new_reader =
      MemberOf(object.definition, "source") != MemberOf(earlier.definition, "source");
  saved.object = std::move(object);
  if (saved.object.kind == ObjectKind::kJob && is_new_reader) ExpectDelivery(catalog, saved.object);
}

void CheckChange(Catalog& catalog, const Caller& caller, const Saved& saved) {
  const auto& [object, change] = saved;
  if (change == Saved::Change::kUnchanged) return;
  Within(object.path, [&] { CheckUses(catalog, object); });
  if (!object.HasResults() || change == Saved::Change::kCreated) return;
  for (const Object& user : UsersOf(catalog, object.id))
    Within(caller.May(Right::kView, user.path) ? user.path : "another object",
           [&] { CheckUses(catalog, user); });
}

}  // namespace

void RequireEdit(const Caller& caller, ObjectKind kind, const std::string& path) {
  caller.Require(kind == ObjectKind::kConnection ? Right::kConnect : Right::kEdit, path);
}

void DropNewUploads(const Catalog& catalog, std::span<const Draft> drafts,
                    std::span<const Saved> saved) {
  for (const auto& [draft, one] : std::views::zip(drafts, saved)) {
    const fs::path stored =
        DataFolder(catalog, one.object.id) / TextOf(one.object.definition, "file");
    std::error_code absent;
    if (fs::equivalent(draft.new_file, stored, absent))
      fs::remove_all(stored.parent_path(), absent);
  }
}

Object Resolved(Catalog& catalog, const Caller& caller, const Draft& draft, const fs::path& base) {
  CheckDefinition(draft.kind, draft.definition);
  Object object = {.kind = draft.kind,
                   .path = NormalPath(draft.path),
                   .owner = caller.id(),
                   .definition = draft.definition};
  for (const PlaceField& place : PlacesOf(object.kind, object.definition))
    *place.value =
        StoredPlace(catalog, caller, place.role, ScalarText(*place.value, place.name), base);
  RequireReach(catalog, caller, object);
  return object;
}

std::vector<Saved> SaveObjects(Catalog& catalog, const Caller& caller,
                               std::span<const Draft> drafts, const fs::path& base) {
  Catalog::Transaction transaction(catalog);
  std::vector<Saved> saved;
  for (const Draft& draft : drafts)
    saved.push_back(Within(draft.path, [&] { return Reserve(catalog, caller, draft); }));
  try {
    for (size_t i = 0; i < drafts.size(); ++i)
      Within(saved[i].object.path, [&] { Define(catalog, caller, drafts[i], base, saved[i]); });
    for (const Saved& one : saved) CheckChange(catalog, caller, one);
  } catch (...) {
    DropNewUploads(catalog, drafts, saved);
    throw;
  }
  transaction.Commit();
  return saved;
}

fs::path ServerBase(Catalog& catalog) {
  const std::vector<std::string> folders = AllowedFolders(catalog);
  return folders.empty() ? "/" : folders.front();
}

std::string ConnectionPath(Catalog& catalog, const std::string& name) {
  if (name.starts_with('/')) return name;
  const std::string bare = name.substr(name.starts_with('@') ? 1 : 0);
  CheckName(bare);
  return FindConnection(catalog, bare).value_or(Object{.path = "/connections/" + bare}).path;
}

void Move(Catalog& catalog, const Caller& caller, int64_t id, const std::string& path) {
  Catalog::Transaction transaction(catalog);
  const Object object = caller.Load(catalog, id, Right::kView);
  const std::string to = NormalPath(path);
  RequireEdit(caller, object.kind, object.path);
  RequireEdit(caller, object.kind, to);
  RequireUsableName({.kind = object.kind, .path = to});
  // Moving is no way to gain a right.
  for (const Object& inside : SelectObjects(
           catalog, "SELECT * FROM objects WHERE " + AtOrBelowSql("path", "?1"), {object.path})) {
    RequireEdit(caller, inside.kind, inside.path);
    for (const Right right : {Right::kDownload, Right::kRun, Right::kUse}) {
      const bool applies = (right == Right::kUse) == (inside.kind == ObjectKind::kConnection) &&
                           inside.kind != ObjectKind::kFolder;
      if (applies && caller.May(right, to + inside.path.substr(object.path.size())))
        caller.Require(right, inside.path);
    }
  }
  MoveObject(catalog, object, to);
  transaction.Commit();
}

void Remove(Catalog& catalog, const Caller& caller, int64_t id, bool with_contents) {
  Catalog::Transaction transaction(catalog);
  const std::string path = caller.Load(catalog, id, Right::kView).path;
  const std::vector<Object> going =
      SelectObjects(catalog, "SELECT * FROM objects WHERE " + AtOrBelowSql("path", "?1"), {path});
  for (const Object& object : going) {
    RequireEdit(caller, object.kind, object.path);
    if (object.id != id && !with_contents)
      throw Error(Code::kRefused, "{} is not empty", path)
          .Hint("remove it recursively to take its contents too");
    if (catalog.Number("SELECT count(*) FROM runs WHERE object = ? AND status = 'running'",
                       {object.id}) > 0)
      throw Error(Code::kRefused, "{} is running", object.path).Hint("cancel that run first");
    for (const Object& user : UsersOf(catalog, object.id)) {
      if (!IsAtOrBelow(user.path, path))
        throw Error(Code::kRefused, "{} is used by {}", object.path,
                    caller.May(Right::kView, user.path) ? user.path : "another object");
    }
    PlanSweeps(catalog, object.id);
  }
  catalog.Change("DELETE FROM objects WHERE " + AtOrBelowSql("path", "?1"), {path});
  transaction.Commit();
}

}  // namespace wharf
