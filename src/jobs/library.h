#pragma once

// The catalog's objects as users see them: one by one, in lists, and as a YAML file.

#include "jobs/editing.h"

namespace wharf {

struct ObjectFilter {
  /// Only what is directly in this folder.
  std::string folder;
  /// Only what is at or below this path.
  std::string under = "/";
  std::string kind;
  /// A part of the name, in any case of ASCII.
  std::string search;
  /// The `next` of the page before.
  std::string after;
  int64_t limit = 0;
};

/// `items` in the order of their paths, and `next` if there may be more.
Json ListObjects(Catalog& catalog, const Caller& caller, const ObjectFilter& filter);
/// With its definition.
Json DescribeObject(Catalog& catalog, const Caller& caller, int64_t id);
/// The results that it holds, latest first, and the increments of its sheets.
Json DescribeResults(Catalog& catalog, const Caller& caller, int64_t id);
/// The id at a path, or of `@name`. Throws `Code::kNotFound`.
int64_t IdAt(Catalog& catalog, const std::string& path);

/// What a YAML text defines. Only a local caller's uploads name files, which start at `base` and
/// are still to be copied.
std::vector<Draft> DraftsInYaml(Catalog& catalog, const Caller& caller, const std::string& text,
                                const std::filesystem::path& base);
/// The reverse, for all that the caller may view at or below a path.
std::string DumpYaml(Catalog& catalog, const Caller& caller, const std::string& under);
Json DescribeSaved(std::span<const Saved> saved);

/// Returns the `id` and `url` of a new integration link, which is never shown again.
Json AddFeed(Catalog& catalog, const Caller& caller, int64_t object, const std::string& sheet);
Json ListFeeds(Catalog& catalog, const Caller& caller, int64_t object);
/// For whoever made it, or may edit its object.
void RemoveFeed(Catalog& catalog, const Caller& caller, int64_t id);

}  // namespace wharf
