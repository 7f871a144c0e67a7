#include "jobs/library.h"

#include <array>

#include "base/strings.h"
#include "catalog/accounts.h"
#include "jobs/definition.h"
#include "jobs/places.h"
#include "jobs/stored_sheet.h"
#include "jobs/yaml.h"

namespace wharf {
namespace {

namespace fs = std::filesystem;

constexpr const char* kSummary = R"(SELECT o.id, o.kind, o.path, o.name,
  (SELECT name FROM users WHERE id = o.owner) AS owner, o.version, o.updated_at, o.next_run_at,
  r.id AS last_run, r.status AS last_status
  FROM objects o LEFT JOIN runs r ON r.id = (SELECT max(id) FROM runs WHERE object = o.id) WHERE )";

constexpr auto kKinds = std::to_array({ObjectKind::kFolder, ObjectKind::kConnection,
                                       ObjectKind::kUpload, ObjectKind::kImport, ObjectKind::kLink,
                                       ObjectKind::kWorkbook, ObjectKind::kJob});

std::string SectionOf(ObjectKind kind) { return fmt::format("{}s", KindName(kind)); }

Draft DraftOf(Catalog& catalog, const Caller& caller, ObjectKind kind, const std::string& key,
              const Json& definition, const fs::path& base) {
  Draft draft = {kind, kind == ObjectKind::kConnection ? ConnectionPath(catalog, key) : key,
                 definition.is_null() ? Json::object() : definition};
  if (kind != ObjectKind::kUpload || !caller.IsLocal()) return draft;
  // A dump names the file that the upload has, which need not be here.
  const fs::path file = base / Within(key, [&] { return RequiredText(definition, "file"); });
  if (fs::exists(file) || !FindObjectAt(catalog, NormalPath(key))) draft.new_file = file;
  return draft;
}

}  // namespace

Json ListObjects(Catalog& catalog, const Caller& caller, const ObjectFilter& filter) {
  std::string sql = kSummary + VisibleSql("o.path", "?1") + " AND o.path > ?2";
  const std::string under = NormalPath(filter.under);
  if (under != "/") sql += " AND " + AtOrBelowSql("o.path", "?3");
  // The jobs of commands are many, and are listed only in their own place.
  if (under == "/" && filter.folder.empty())
    sql += " AND o.id NOT IN (SELECT object FROM commands)";
  if (!filter.folder.empty()) sql += " AND o.folder = ?4";
  if (!filter.kind.empty()) sql += " AND o.kind = ?5";
  if (!filter.search.empty()) sql += " AND instr(lower(o.name), lower(?6))";
  std::vector<Json> items = catalog.Rows(
      sql + " ORDER BY o.path LIMIT ?7",
      {caller.VisibleFolders(), filter.after, under, NormalPath(filter.folder),
       filter.kind.empty() ? "" : KindName(KindNamed(filter.kind)), filter.search, filter.limit});
  for (Json& item : items) SpellTimes(item, {"updated_at", "next_run_at"});
  Json page = Json::object();
  if (!items.empty() && std::ssize(items) == filter.limit) page["next"] = items.back()["path"];
  page["items"] = std::move(items);
  return page;
}

Json DescribeObject(Catalog& catalog, const Caller& caller, int64_t id) {
  const Object object = caller.Load(catalog, id, Right::kView);
  Json described = catalog.Row(std::string(kSummary) + "o.id = ?", {id});
  SpellTimes(described, {"updated_at", "next_run_at"});
  described["definition"] = ShownDefinition(catalog, object);
  return described;
}

Json DescribeResults(Catalog& catalog, const Caller& caller, int64_t id) {
  caller.Load(catalog, id, Right::kView);
  std::vector<Json> results = catalog.Rows(
      "SELECT run, made_at FROM results WHERE object = ? ORDER BY run DESC LIMIT 1000", {id});
  for (Json& result : results) {
    SpellTimes(result, {"made_at"});
    result["sheets"] = catalog.Rows(
        "SELECT sheet AS name, rows, columns FROM parts WHERE object = ? AND number = 0 AND run = "
        "? ORDER BY id",
        {id, result["run"]});
    for (Json& sheet : result["sheets"]) sheet["columns"] = StoredJson(sheet["columns"]);
  }
  std::vector<Json> series = catalog.Rows(
      "SELECT s.sheet AS name, coalesce(sum(p.rows), 0) AS rows, s.columns, count(p.id) AS "
      "increments FROM series s LEFT JOIN parts p ON p.object = s.object AND p.sheet = s.sheet AND "
      "p.number > 0 WHERE s.object = ? GROUP BY s.sheet",
      {id});
  for (Json& sheet : series) sheet["columns"] = StoredJson(sheet["columns"]);
  return {{"results", results}, {"incremental_sheets", series}};
}

int64_t IdAt(Catalog& catalog, const std::string& path) {
  const std::optional<Object> object = path.starts_with('@')
                                           ? FindConnection(catalog, path.substr(1))
                                           : FindObjectAt(catalog, NormalPath(path));
  if (!object)
    throw Error(Code::kNotFound, "{} does not exist", path).Hint("wharf list shows what does");
  return object->id;
}

std::vector<Draft> DraftsInYaml(Catalog& catalog, const Caller& caller, const std::string& text,
                                const fs::path& base) {
  const Json file = ParseYaml(text);
  if (file.is_null()) throw Error(Code::kUsage, "the file is empty");
  RequireOnly(file, {"folders", "connections", "uploads", "imports", "links", "workbooks", "jobs"},
              "the file");
  std::vector<Draft> drafts;
  for (const ObjectKind kind : kKinds) {
    const Json& section = MemberOf(file, SectionOf(kind));
    if (!section.is_object() && !section.is_null())
      throw Error(Code::kUsage, "{} must have a definition for each path", SectionOf(kind));
    for (const auto& entry : section.items())
      drafts.push_back(DraftOf(catalog, caller, kind, entry.key(), entry.value(), base));
  }
  return drafts;
}

std::string DumpYaml(Catalog& catalog, const Caller& caller, const std::string& under) {
  Json file = Json::object();
  for (const ObjectKind kind : kKinds) {
    Json section = Json::object();
    for (const Object& object : SelectObjects(catalog,
                                              "SELECT * FROM objects WHERE kind = ?1 AND id NOT IN "
                                              "(SELECT object FROM commands) AND " +
                                                  AtOrBelowSql("path", "?2") + " ORDER BY path",
                                              {KindName(kind), NormalPath(under)})) {
      // A folder that only holds others comes with them.
      const bool is_implied =
          kind == ObjectKind::kFolder && object.definition.empty() &&
          catalog.Number("SELECT 1 FROM objects WHERE folder = ? LIMIT 1", {object.path}) > 0;
      if (is_implied || !caller.May(Right::kView, object.path)) continue;
      const bool is_bare =
          kind == ObjectKind::kConnection && ParentOf(object.path) == "/connections";
      section.get_ref<Json::object_t&>().emplace_back(is_bare ? object.name() : object.path,
                                                      ShownDefinition(catalog, object));
    }
    if (!section.empty()) file[SectionOf(kind)] = std::move(section);
  }
  return ToYaml(file);
}

Json DescribeSaved(std::span<const Saved> saved) {
  constexpr auto kChanges = std::to_array<std::string_view>({"created", "updated", "unchanged"});
  Json items = Json::array();
  for (const auto& [object, change] : saved)
    items.push_back({{"id", object.id},
                     {"kind", KindName(object.kind)},
                     {"path", object.path},
                     {"change", kChanges.at(std::to_underlying(change))}});
  return items;
}

Json AddFeed(Catalog& catalog, const Caller& caller, int64_t object, const std::string& sheet) {
  Token token = {TokenKind::kFeed, caller.id(), object,
                 KeptSheet(caller.Load(catalog, object, Right::kDownload), sheet)};
  const std::string url = ServerUrl(catalog) + "/feeds/" + IssueToken(catalog, token);
  return {{"id", token.id}, {"url", url}};
}

Json ListFeeds(Catalog& catalog, const Caller& caller, int64_t object) {
  caller.Load(catalog, object, Right::kDownload);
  std::vector<Json> feeds = catalog.Rows(
      "SELECT t.id, t.label AS sheet, u.name AS user, t.created_at FROM tokens t LEFT JOIN users u "
      "ON u.id = t.user WHERE t.object = ? ORDER BY t.id",
      {object});
  for (Json& feed : feeds) SpellTimes(feed, {"created_at"});
  return feeds;
}

void RemoveFeed(Catalog& catalog, const Caller& caller, int64_t id) {
  const Json feed =
      catalog.Row("SELECT user, object FROM tokens WHERE id = ? AND kind = 'feed'", {id});
  if (feed.is_null()) throw Error(Code::kNotFound, "link {} does not exist", id);
  if (feed["user"] != caller.id()) caller.Load(catalog, feed["object"], Right::kEdit);
  RevokeToken(catalog, id);
}

}  // namespace wharf
