#include "jobs/reach.h"

#include <algorithm>

#include "base/fence.h"
#include "base/secrets.h"
#include "base/settings.h"
#include "base/strings.h"
#include "cluster/labels.h"
#include "connectors/files/location.h"
#include "connectors/web/mail.h"

namespace wharf {
namespace {

namespace fs = std::filesystem;
using Role = PlaceField::Role;

void RequireUse(const Caller& caller, const PlaceField& place, const Object& used) {
  caller.Require(used.kind == ObjectKind::kConnection ? Right::kUse : Right::kDownload, used.path);
  if (used.kind != ObjectKind::kLink) return;
  // They would run in the link's database, with the rights of its owner.
  for (const char* option : {"where", "query", "source-table", "tables"}) {
    if (place.fields->contains(option))
      throw Error(Code::kForbidden, "{} cannot be added to the link {}", option, used.path)
          .Hint("filter its rows in a sheet with sql");
  }
}

}  // namespace

std::vector<std::string> AllowedFolders(Catalog& catalog) {
  const std::string folders = catalog.Fact("allowed folders");
  return Json::parse(folders.empty() ? "[]" : folders);
}

void SetAllowedFolders(Catalog& catalog, const std::vector<std::string>& folders) {
  catalog.SetFact("allowed folders", ToText(folders));
}

std::string BeforeWildcards(const std::string& path) {
  const size_t wildcard = path.find_first_of("*?[{\\");
  return wildcard == std::string::npos ? path : path.substr(0, path.rfind('/', wildcard) + 1);
}

void RequireAllowedPath(const Catalog& catalog, const std::string& location,
                        const std::vector<std::string>& folders) {
  if (!location.starts_with('/') || location.contains("://") || location.contains("${"))
    throw Error(
        Code::kForbidden,
        "through the server, a location is a saved connection or a path in an allowed folder")
        .Hint("name a connection as @name");
  const auto is_in = [&](const fs::path& path, bool follows_links) {
    return std::ranges::any_of(folders, [&](const std::string& folder) {
      return IsWithin(path, follows_links ? fs::weakly_canonical(folder) : fs::path(folder));
    });
  };
  for (const std::string& path : {BeforeWildcards(location), location}) {
    std::error_code unreadable;
    const fs::path real = fs::weakly_canonical(path, unreadable);
    if (unreadable || (path + "/").contains("/../") || !is_in(path, false) || !is_in(real, true) ||
        fs::is_symlink(real, unreadable))
      throw Error(Code::kForbidden, "{} is outside the folders that the server allows",
                  Quoted(location));
    if (IsWithin(real, catalog.home()) || IsWithin(catalog.home(), real))
      throw Error(Code::kForbidden, "{} takes in the server's own files", Quoted(location));
  }
}

void RequireReach(Catalog& catalog, const Caller& caller, const Object& object) {
  if (caller.IsLocal()) return;
  Json definition = object.definition;
  for (const PlaceField& place : PlacesOf(object.kind, definition)) {
    if (const std::optional<Referent> to = ReferenceIn(catalog, *place.value)) {
      RequireUse(caller, place, to->object);
    } else if (place.role == Role::kLocalFile) {
      throw Error(Code::kForbidden, "{} can be set only from the command line", place.name);
    } else if (const std::string text = *place.value;
               place.role != Role::kRecipient || !web::IsMailAddress(text)) {
      RequireAllowedPath(catalog, text, AllowedFolders(catalog));
    }
  }
  const std::string label = TextOf(definition, "cluster");
  if (!label.empty() && (label.contains("://") || !Setting(cluster::MasterSetting(label))))
    throw Error(Code::kForbidden, "through the server, a cluster is a label of wharf.toml");
}

std::string Below(const std::string& location, const std::string& rest) {
  if (rest.empty()) return location;
  const bool is_path = IsLocalPath(location);
  const bool is_literal = is_path || IsStoreScheme(SchemeOf(location));
  const std::string plain = is_literal ? rest : PercentDecode(rest);
  // In a URL, an @ would turn the host into a part of the password.
  if ((plain + "/").contains("/../") || rest.contains("${") ||
      (!is_path && is_literal && (rest.contains('@') || FindQuery(rest) < rest.size())))
    throw Error(Code::kForbidden, "{} cannot follow the name of a connection", Quoted(rest));
  const size_t query = is_path ? location.size() : FindQuery(location);
  std::string start = location.substr(0, query);
  if (start.ends_with('/')) start.pop_back();
  return start + (is_literal ? rest : PercentEncode(plain, "/-._~")) + location.substr(query);
}

}  // namespace wharf
