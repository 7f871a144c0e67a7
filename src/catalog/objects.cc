#include "catalog/objects.h"

#include <simdutf.h>

#include <algorithm>
#include <array>

#include "base/strings.h"

namespace wharf {
namespace {

constexpr auto kKindNames = std::to_array<std::string_view>(
    {"folder", "connection", "upload", "import", "link", "workbook", "job"});

std::optional<Object> First(std::vector<Object> objects) {
  if (objects.empty()) return std::nullopt;
  return std::move(objects.front());
}

/// Makes the folders above `path`, and sees that nothing else has its place.
void MakeRoom(Catalog& catalog, const Object& object, const std::string& path) {
  if (path == "/" || FindObjectAt(catalog, path))
    throw Error(Code::kRefused, "{} already exists", path);
  if (object.kind == ObjectKind::kConnection) {
    const std::string name = path.substr(path.rfind('/') + 1);
    if (FindConnection(catalog, name).value_or(object).id != object.id)
      throw Error(Code::kRefused, "another connection is called {}", Quoted(name));
  }
  Object folder = {.path = ParentOf(path), .owner = object.owner};
  if (folder.path == "/") return;
  const std::optional<Object> found = FindObjectAt(catalog, folder.path);
  if (!found) return StoreObject(catalog, folder);
  if (found->kind != ObjectKind::kFolder)
    throw Error(Code::kRefused, "{} is not a folder", folder.path);
}

}  // namespace

std::string_view KindName(ObjectKind kind) { return kKindNames.at(std::to_underlying(kind)); }

ObjectKind KindNamed(std::string_view name) {
  const auto* const found = std::ranges::find(kKindNames, name);
  if (found == kKindNames.end())
    throw Error(Code::kUsage, "{} is not a kind of object", Quoted(name))
        .Hint("the kinds are folder, connection, upload, import, link, workbook and job");
  return static_cast<ObjectKind>(found - kKindNames.begin());
}

void CheckName(const std::string& name) {
  constexpr size_t kLongest = 200;
  const auto is_barred = [](unsigned char c) { return c < ' ' || c == 0x7F || c == '/'; };
  if (name.empty() || name.size() > kLongest || name == "." || name == ".." || Trim(name) != name ||
      std::ranges::any_of(name, is_barred) || !simdutf::validate_utf8(name.data(), name.size())) {
    throw Error(Code::kUsage, "{} cannot be a name", Quoted(name))
        .Hint("a name has 1 to 200 bytes of text, with no slash, and no space at either end");
  }
}

std::string NormalPath(const std::string& path) {
  constexpr size_t kDeepest = 32;
  std::vector<std::string> names = Split(path, '/');
  std::erase(names, "");
  if (names.size() > kDeepest)
    throw Error(Code::kUsage, "a path can have up to {} names", kDeepest);
  std::ranges::for_each(names, CheckName);
  return "/" + Join(names, "/");
}

std::string ParentOf(const std::string& path) {
  return path.substr(0, std::max<size_t>(path.rfind('/'), 1));
}

bool IsAtOrBelow(const std::string& path, const std::string& folder) {
  return folder == "/" || path == folder || path.starts_with(folder + "/");
}

std::string AtOrBelowSql(std::string_view path, std::string_view folder) {
  // The digit 0 follows the slash.
  return fmt::format(
      "({0} >= {1} AND {0} < rtrim({1}, '/') || '0' AND ({0} = {1} OR {0} > rtrim({1}, '/') || "
      "'/'))",
      path, folder);
}

std::vector<Object> SelectObjects(Catalog& catalog, const std::string& sql,
                                  const Catalog::Values& values) {
  std::vector<Object> objects;
  for (const Json& row : catalog.Rows(sql, values)) {
    objects.push_back({row["id"], KindNamed(TextOf(row, "kind")), row["path"], row["owner"],
                       StoredJson(row["definition"]), row["secrets"], row["version"]});
  }
  return objects;
}

std::optional<Object> FindObject(Catalog& catalog, int64_t id) {
  return First(SelectObjects(catalog, "SELECT * FROM objects WHERE id = ?", {id}));
}

std::optional<Object> FindObjectAt(Catalog& catalog, const std::string& path) {
  return First(SelectObjects(catalog, "SELECT * FROM objects WHERE path = ?", {path}));
}

std::optional<Object> FindConnection(Catalog& catalog, const std::string& name) {
  return First(SelectObjects(
      catalog, "SELECT * FROM objects WHERE kind = 'connection' AND name = ?", {name}));
}

Object LoadObject(Catalog& catalog, int64_t id) {
  std::optional<Object> object = FindObject(catalog, id);
  if (!object) throw Error(Code::kNotFound, "object {} does not exist", id);
  return std::move(*object);
}

std::vector<Object> UsersOf(Catalog& catalog, int64_t id) {
  return SelectObjects(
      catalog,
      "SELECT o.* FROM uses u JOIN objects o ON o.id = u.object WHERE u.input = ? ORDER BY o.id",
      {id});
}

void StoreObject(Catalog& catalog, Object& object) {
  if (object.id != 0) {
    object.version = catalog.Number(
        "UPDATE objects SET owner = ?, definition = ?, secrets = ?, version = version + 1, "
        "updated_at = ? WHERE id = ? RETURNING version",
        {object.owner, object.definition, object.secrets, NowMillis(), object.id});
    return;
  }
  MakeRoom(catalog, object, object.path);
  object.version = 0;
  object.id = catalog.Number(
      "INSERT INTO objects (kind, path, folder, name, owner, definition, secrets, version, "
      "created_at, updated_at) VALUES (?, ?, ?, ?, ?, ?, ?, 0, ?8, ?8) RETURNING id",
      {KindName(object.kind), object.path, ParentOf(object.path), object.name(), object.owner,
       object.definition, object.secrets, NowMillis()});
}

void MoveObject(Catalog& catalog, const Object& object, const std::string& path) {
  if (path == object.path) return;
  if (IsAtOrBelow(path, object.path))
    throw Error(Code::kRefused, "{} cannot go into itself", object.path);
  MakeRoom(catalog, object, path);
  catalog.Change("UPDATE objects SET path = ?, folder = ?, name = ? WHERE id = ?",
                 {path, ParentOf(path), path.substr(path.rfind('/') + 1), object.id});
  catalog.Change(
      "UPDATE objects SET path = ?1 || substr(path, length(?2) + 1), folder = ?1 || substr(folder, "
      "length(?2) + 1) WHERE " +
          AtOrBelowSql("path", "?2"),
      {path, object.path});
}

std::filesystem::path ScratchFolder(const Catalog& catalog) {
  std::filesystem::create_directory(catalog.home() / "tmp");
  return catalog.home() / "tmp";
}

std::filesystem::path DataFolder(const Catalog& catalog, int64_t object) {
  return catalog.home() / "data" / std::to_string(object);
}

std::filesystem::path RunsFolder(const Catalog& catalog, int64_t object) {
  return catalog.home() / "runs" / std::to_string(object);
}

}  // namespace wharf
