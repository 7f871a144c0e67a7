#pragma once

// The tree of folders and what is in them. Nothing here checks rights, or knows what a definition
// means.

#include <optional>

#include "catalog/catalog.h"

namespace wharf {

enum class ObjectKind : uint8_t { kFolder, kConnection, kUpload, kImport, kLink, kWorkbook, kJob };

/// "folder", "connection", "upload", "import", "link", "workbook" or "job".
std::string_view KindName(ObjectKind kind);
/// Throws `Code::kUsage`.
ObjectKind KindNamed(std::string_view name);

struct Object {
  /// 0 until it is stored.
  int64_t id = 0;
  ObjectKind kind = ObjectKind::kFolder;
  std::string path;
  /// The user with whose rights it runs; 0 if it was saved from the command line.
  int64_t owner = 0;
  /// In its stored form, where other objects stand by their ids.
  Json definition = Json::object();
  /// Encrypted; empty if it has none.
  std::string secrets;
  /// Counts its saves.
  int64_t version = 0;

  std::string name() const { return path.substr(path.rfind('/') + 1); }
  bool HasResults() const {
    return kind == ObjectKind::kUpload || kind == ObjectKind::kImport ||
           kind == ObjectKind::kWorkbook;
  }
  bool CanRun() const { return HasResults() || kind == ObjectKind::kJob; }
};

/// Throws `Code::kUsage` for what cannot be one part of a path.
void CheckName(const std::string& name);
/// With a slash at its start and none at its end; "/" for the top folder. Throws `Code::kUsage`.
std::string NormalPath(const std::string& path);
/// Requires a normal path.
std::string ParentOf(const std::string& path);
bool IsAtOrBelow(const std::string& path, const std::string& folder);
/// The same in SQL, for an index to serve.
std::string AtOrBelowSql(std::string_view path, std::string_view folder);

std::optional<Object> FindObject(Catalog& catalog, int64_t id);
std::optional<Object> FindObjectAt(Catalog& catalog, const std::string& path);
std::optional<Object> FindConnection(Catalog& catalog, const std::string& name);
/// Throws `Code::kNotFound`.
Object LoadObject(Catalog& catalog, int64_t id);
/// For a query that selects all columns of `objects`.
std::vector<Object> SelectObjects(Catalog& catalog, const std::string& sql,
                                  const Catalog::Values& values);
/// The objects whose definitions name this one.
std::vector<Object> UsersOf(Catalog& catalog, int64_t id);

/// Adds it with the folders that it needs, or replaces the one with its id. Sets `id` and
/// `version`.
void StoreObject(Catalog& catalog, Object& object);
/// Takes along all that is in a folder.
void MoveObject(Catalog& catalog, const Object& object, const std::string& path);

/// The parent of `PrivateFolder`s. Makes it.
std::filesystem::path ScratchFolder(const Catalog& catalog);
/// Where its results and uploads are, and where the logs of its runs.
std::filesystem::path DataFolder(const Catalog& catalog, int64_t object);
std::filesystem::path RunsFolder(const Catalog& catalog, int64_t object);

}  // namespace wharf
