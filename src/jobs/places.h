#pragma once

// The fields of a definition that lead elsewhere: to a file, a server or another object.
//
// In the stored form, one that names an object is `{"id": 7, "rest": "sub/path"}`, so that renaming
// breaks nothing. Any other is its text.

#include "catalog/rights.h"

namespace wharf {

struct PlaceField {
  enum class Role : uint8_t {
    kSource,      ///< A location, `@connection/rest` or `sheet:/path`.
    kLink,        ///< The same, or the path of a data link.
    kTarget,      ///< A location or `@connection/rest`.
    kLocalFile,   ///< An option that names a file of this machine.
    kRecipient,   ///< A mail address, a URL or `@connection/rest`.
    kConnection,  ///< A connection's name.
    kData,        ///< The path of an upload, an import or a sheet.
  };

  Role role;
  std::string name;
  Json* value;
  /// The fields beside it.
  const Json* fields;
  /// The sheet that it is in, if any.
  std::string sheet;
};

/// They point into `definition`.
std::vector<PlaceField> PlacesOf(ObjectKind kind, Json& definition);

/// What a place refers to.
struct Referent {
  Object object;
  /// What follows a connection's name, or a workbook's sheet.
  std::string rest;
};
/// Nothing for a text.
std::optional<Referent> ReferenceIn(Catalog& catalog, const Json& place);

/// Whether it is a path of this machine, as opposed to a URL or what a placeholder will say.
bool IsLocalPath(const std::string& location);
/// With its paths, and those of its `${file:...}`, absolute.
std::string Anchored(const std::string& location, const std::filesystem::path& base);

/// The stored form of one place. What the caller may not view does not exist.
Json StoredPlace(Catalog& catalog, const Caller& caller, PlaceField::Role role,
                 const std::string& text, const std::filesystem::path& base);
/// The definition as users write it.
Json ShownDefinition(Catalog& catalog, const Object& object);

}  // namespace wharf
