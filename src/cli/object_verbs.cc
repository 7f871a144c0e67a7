#include <fcntl.h>

#include <algorithm>
#include <csignal>
#include <set>

#include "base/file.h"
#include "base/private_folder.h"
#include "base/random_id.h"
#include "base/secrets.h"
#include "base/strings.h"
#include "base/units.h"
#include "cli/verbs.h"
#include "engine/summary.h"
#include "jobs/backup.h"
#include "jobs/download.h"
#include "jobs/errands.h"
#include "jobs/library.h"
#include "jobs/places.h"
#include "jobs/sweeper.h"
#include "jobs/yaml.h"

namespace wharf::cli {
namespace {

namespace fs = std::filesystem;

/// Lists it after all that it reads.
void AddWithInputs(Catalog& catalog, int64_t id, std::set<int64_t>& seen,
                   std::vector<int64_t>& order) {
  if (!seen.insert(id).second) return;
  for (const Json& use : catalog.Rows("SELECT input FROM uses WHERE object = ?", {id}))
    AddWithInputs(catalog, use["input"], seen, order);
  order.push_back(id);
}

/// A changed upload is always run, since that is what reads its file.
int SaveAndRun(Catalog& catalog, std::vector<Draft> drafts, const fs::path& base,
               const Json& given) {
  const bool is_dry = FlagOf(given, "dry-run");
  // Files are copied before the transaction, which others must wait for.
  const PrivateFolder scratch(ScratchFolder(catalog));
  for (Draft& draft : drafts) {
    if (!fs::is_regular_file(draft.new_file)) continue;
    const fs::path copy = scratch.path() / RandomId();
    fs::copy_file(std::exchange(draft.new_file, copy), copy);
    File::Open(copy, O_RDONLY).Sync();
  }
  Catalog::Transaction transaction(catalog);
  const std::vector<Saved> saved = SaveObjects(catalog, {}, drafts, base);
  is_dry ? DropNewUploads(catalog, drafts, saved) : transaction.Commit();
  Json described = {{"items", DescribeSaved(saved)}};
  std::set<int64_t> wanted;
  for (const auto& [object, change] : saved) {
    const bool is_unread =
        object.kind == ObjectKind::kUpload &&
        (change != Saved::Change::kUnchanged ||
         catalog.Number("SELECT count(*) FROM results WHERE object = ?", {object.id}) == 0);
    if (!is_dry && object.CanRun() && (is_unread || FlagOf(given, "run"))) wanted.insert(object.id);
  }
  if (!FlagOf(given, "json")) PrintItems(given, described["items"], {"kind", "path", "change"});
  std::set<int64_t> seen;
  std::vector<int64_t> order;
  for (const Saved& one : saved) AddWithInputs(catalog, one.object.id, seen, order);
  std::erase_if(order, [&](int64_t id) { return !wanted.contains(id); });
  const std::vector<Json> runs =
      order.empty() ? std::vector<Json>() : RunHere(catalog, order, Json::object(), given);
  described["runs"] = runs;
  if (FlagOf(given, "json")) Print(ToText(described) + "\n");
  if (!is_dry) Sweep(catalog);
  return ExitStatusOf(runs);
}

int Upload(const Json& given) {
  Catalog catalog;
  Draft draft = {ObjectKind::kUpload, NormalPath(given["path"]), Json::object(),
                 TextOf(given, "file")};
  if (const std::optional<Object> earlier = FindObjectAt(catalog, draft.path))
    draft.definition = earlier->definition;
  draft.definition["file"] = draft.new_file.filename();
  if (given.contains("type")) draft.definition["type"] = given["type"];
  return SaveAndRun(catalog, {draft}, fs::current_path(), given);
}

int AddConnection(const Json& given) {
  Catalog catalog;
  Draft draft = {
      ObjectKind::kConnection, ConnectionPath(catalog, given["name"]), {{"url", given["url"]}}};
  if (given.contains("id")) draft.definition["id"] = given["id"];
  if (given.contains("password-file"))
    draft.definition["password"] = ReadSecretFile(given["password-file"]);
  if (!FlagOf(given, "replace") && FindObjectAt(catalog, NormalPath(draft.path)))
    throw Error(Code::kRefused, "{} already exists", draft.path).Hint("pass --replace");
  Print(
      fmt::format("Saved @{}.\n",
                  SaveObjects(catalog, {}, {&draft, 1}, fs::current_path()).front().object.name()));
  return 0;
}

int ListConnections(const Json& given) {
  Catalog catalog;
  Json items = ListObjects(catalog, {}, {.kind = "connection", .limit = INT64_MAX})["items"];
  for (Json& item : items) item["url"] = LoadObject(catalog, item["id"]).definition["url"];
  return PrintItems(given, items, {"name", "url", "path"});
}

int RemoveAt(Catalog& catalog, const std::string& path, bool with_contents) {
  Remove(catalog, {}, IdAt(catalog, path), with_contents);
  Sweep(catalog);
  return 0;
}

int Show(const Json& given) {
  Catalog catalog;
  const std::string name = given["path"];
  Json described;
  if (ParseCount(name)) {
    described = DescribeRun(catalog, {}, CountOf(given, "path", 0));
  } else {
    const int64_t id = IdAt(catalog, name);
    described = DescribeObject(catalog, {}, id);
    if (LoadObject(catalog, id).HasResults()) described.update(DescribeResults(catalog, {}, id));
  }
  Print(FlagOf(given, "json") ? ToText(described) + "\n" : ToYaml(described));
  return 0;
}

/// An order for the sheet at `path`, with the options under the names that it has for them.
Json OrderFor(Catalog& catalog, const Json& given) {
  const std::string path = given["path"];
  const Json place = StoredPlace(catalog, {}, PlaceField::Role::kData, path, {});
  Json order = {{"object", place["id"]}, {"sheet", place["rest"]}};
  for (const auto& option : given.items())
    order[ReplaceAll(option.key(), "-", "_")] = option.value();
  return order;
}

int DownloadTo(const Json& given) {
  Catalog catalog;
  Json order = OrderFor(catalog, given);
  const std::string file = given["file"];
  if (!order.contains("format") && file != "-")
    order["format"] = LowerAscii(file.substr(file.rfind('.') + 1));
  const uint64_t rows = Download(catalog, {}, order, file);
  if (file != "-") Print(fmt::format("Wrote {} to {}.\n", Counted(rows, "row"), file));
  return 0;
}

int PreviewSheet(const Json& given) {
  Catalog catalog;
  Json order = OrderFor(catalog, given);
  // A query heeds no stop request, and there is nothing to roll back.
  for (const int number : {SIGINT, SIGTERM}) std::signal(number, SIG_DFL);
  order["limit"] = CountOf(given, "rows", 10);
  const Inspection inspection = Preview(catalog, {}, order);
  Print(FlagOf(given, "json") ? inspection.ToJson() + "\n" : DescribeInspection(inspection));
  return 0;
}

}  // namespace

int ApplyFile(const Json& given) {
  Catalog catalog;
  const std::string file = given["file"];
  const std::string text = ReadFile(file == "-" ? "/dev/stdin" : file);
  const fs::path base = fs::absolute(file).parent_path();
  return SaveAndRun(catalog, Within(file, [&] { return DraftsInYaml(catalog, {}, text, base); }),
                    base, given);
}

std::vector<Verb> ObjectVerbs() {
  return {
      {"apply",
       "FILE",
       "Create or replace the objects that a YAML file defines, all or none.",
       {{"run", "", "Then run them, inputs first."},
        {"dry-run", "", "Only check them, and list what would change."},
        kJsonOption},
       ApplyFile},
      {"dump",
       "[PATH]",
       "Print the definitions as YAML, without secrets.",
       {},
       [](const Json& given) {
         Catalog catalog;
         if (NormalPath(TextOf(given, "path")) != "/") IdAt(catalog, given["path"]);
         Print(DumpYaml(catalog, {}, TextOf(given, "path")));
         return 0;
       }},
      {"list",
       "[PATH]",
       "List the objects, or those in a folder and below.",
       {{"kind", "KIND", "folder, connection, upload, import, link, workbook or job."},
        {"search", "TEXT", "A part of the name."},
        kJsonOption},
       [](const Json& given) {
         Catalog catalog;
         const ObjectFilter filter = {.under = TextOf(given, "path"),
                                      .kind = TextOf(given, "kind"),
                                      .search = TextOf(given, "search"),
                                      .limit = INT64_MAX};
         return PrintItems(given, ListObjects(catalog, {}, filter)["items"],
                           {"kind", "path", "last_run", "last_status", "next_run_at"});
       }},
      {"show",
       "PATH",
       "Show an object with its results, or for a number that run.",
       {kJsonOption},
       Show},
      {"move",
       "PATH TO",
       "Rename or move an object. Whatever uses it goes on working.",
       {},
       [](const Json& given) {
         Catalog catalog;
         Move(catalog, {}, IdAt(catalog, given["path"]), given["to"]);
         return 0;
       }},
      {"remove",
       "PATH",
       "Remove an object, with its results and runs.",
       {{"recursive", "", "A folder with all that is in it."}},
       [](const Json& given) {
         Catalog catalog;
         return RemoveAt(catalog, given["path"], FlagOf(given, "recursive"));
       }},
      {"upload",
       "FILE PATH",
       "Store a copy of a file, and read its rows.",
       {{"type", "COLUMN=TYPE...", "Set a field type. Repeats."}, kJsonOption},
       Upload},
      {"preview",
       "PATH",
       "Show the first rows of a sheet, made from a sample of its sources.",
       {{"rows", "N", "Default: 10."}, kJsonOption},
       PreviewSheet},
      {"download",
       "PATH FILE",
       "Write a kept sheet, an import or an upload to a file, or to - .",
       {{"format", "NAME", "csv, zip, tdsx, xlsx, parquet or json. Default: the file's ending."},
        {"first", "", "Above the limit of rows, take the first."},
        {"run", "N", "That run's result, not the latest."},
        {"date-pattern", "PATTERN", "Default: yyyy-MM-dd hh:mm:ss a."},
        {"time-zone", "ZONE", "In which instants are shown. Default: UTC."},
        {"separator", "CHARACTER", "Default: a comma, or with a decimal comma a semicolon."},
        {"decimal-mark", ".|,", "Default: the point."}},
       DownloadTo},
      {"connection add",
       "NAME URL",
       "Save a location with its credentials, for use as @NAME.",
       {{"password-file", "FILE", "Read the password from this file, now."},
        {"id", "N", "The number by which Qubole's API knows it."},
        {"replace", "", "In place of one of that name."}},
       AddConnection},
      {"connection list", "", "List the connections.", {kJsonOption}, ListConnections},
      {"connection test",
       "NAME",
       "Sign in to a connection, and change nothing.",
       {},
       [](const Json& given) {
         Catalog catalog;
         TestConnection(catalog, {},
                        {{"object", IdAt(catalog, ConnectionPath(catalog, given["name"]))}});
         Print("The connection works.\n");
         return 0;
       }},
      {"connection remove",
       "NAME",
       "Remove a connection that nothing uses.",
       {},
       [](const Json& given) {
         Catalog catalog;
         return RemoveAt(catalog, ConnectionPath(catalog, given["name"]), false);
       }},
      {"feed add",
       "PATH",
       "Print a new integration link, which serves a sheet's latest result.",
       {},
       [](const Json& given) {
         Catalog catalog;
         const Json order = OrderFor(catalog, given);
         Print(TextOf(AddFeed(catalog, {}, order["object"], order["sheet"]), "url") + "\n");
         return 0;
       }},
      {"feed list",
       "PATH",
       "List the integration links of a workbook, import or upload.",
       {kJsonOption},
       [](const Json& given) {
         Catalog catalog;
         return PrintItems(given, ListFeeds(catalog, {}, IdAt(catalog, given["path"])),
                           {"id", "sheet", "user", "created_at"});
       }},
      {"feed revoke",
       "ID",
       "End an integration link.",
       {},
       [](const Json& given) {
         Catalog catalog;
         RemoveFeed(catalog, {}, CountOf(given, "id", 0));
         return 0;
       }},
      {"backup",
       "FOLDER",
       "Copy WHARF_HOME as of one moment, while the server runs.",
       {},
       [](const Json& given) {
         Catalog catalog;
         BackUp(catalog, TextOf(given, "folder"));
         return 0;
       }},
  };
}

}  // namespace wharf::cli
