#pragma once

// Saving, moving and removing objects, with the checks that keep the catalog whole.

#include "catalog/rights.h"

namespace wharf {

/// An object as a user gives it.
struct Draft {
  ObjectKind kind = ObjectKind::kFolder;
  std::string path;
  Json definition = Json::object();
  /// For an upload: a file in the `ScratchFolder`, in place of the one that it has.
  std::filesystem::path new_file;
};

struct Saved {
  enum class Change : uint8_t { kCreated, kUpdated, kUnchanged };
  Object object;
  Change change = Change::kCreated;
};

/// Creates or replaces the object at each path, all or none, and makes the caller the owner of
/// those that change. They may refer to each other in any order. Relative paths start at `base`.
std::vector<Saved> SaveObjects(Catalog& catalog, const Caller& caller,
                               std::span<const Draft> drafts, const std::filesystem::path& base);

/// Removes the files that `SaveObjects` has stored, where its work is to be rolled back.
void DropNewUploads(const Catalog& catalog, std::span<const Draft> drafts,
                    std::span<const Saved> saved);

void RequireEdit(const Caller& caller, ObjectKind kind, const std::string& path);

/// The object as it would be stored, with the caller's rights checked. It stores nothing.
Object Resolved(Catalog& catalog, const Caller& caller, const Draft& draft,
                const std::filesystem::path& base);

/// Where the relative paths of a server's user start: its first allowed folder.
std::filesystem::path ServerBase(Catalog& catalog);
/// The path of a connection that is given by a path, or by its name alone.
std::string ConnectionPath(Catalog& catalog, const std::string& name);

void Move(Catalog& catalog, const Caller& caller, int64_t id, const std::string& path);
/// Refused while it runs, while something else uses it, and for a folder with something in it
/// unless `with_contents`.
void Remove(Catalog& catalog, const Caller& caller, int64_t id, bool with_contents);

}  // namespace wharf
