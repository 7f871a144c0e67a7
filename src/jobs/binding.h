#pragma once

#include "engine/connectors.h"
#include "jobs/places.h"
#include "jobs/stored_sheet.h"

namespace wharf {

/// The connectors of this installation, with Spark.
Connectors ConnectorsWithCluster();

/// Checks that the owner may still do all that the object says, and from then on keeps this process
/// to the folders that a user of the server may reach.
void ActAsOwnerOf(Catalog& catalog, const Object& object);

/// Where a place that is not stored data leads, with the placeholders of its secrets. What follows
/// the name of a database's connection is a table, and goes in `table`.
std::string LocationAt(Catalog& catalog, const Object& holder, const std::string& field,
                       const Json& place, std::string& table);

/// An export whose ends may be in the catalog.
class Binding {
 public:
  explicit Binding(Catalog& catalog) : catalog_(catalog) {}
  Binding(const Binding&) = delete;
  Binding& operator=(const Binding&) = delete;

  /// Follows the options, since those of a data link must not clash with them.
  void SetSource(const Object& holder, const std::string& field, const Json& place);
  void SetTarget(const Object& holder, const std::string& field, const Json& place);
  /// Applies an option, as if it had been given.
  void Set(std::string_view option, const std::string& value);
  /// For the command line: resolves `@name` and `sheet:` in the request as it stands.
  void ResolveNames();

  ExportRequest request;
  /// For stored data, they open all of its latest result.
  Connectors connectors = ConnectorsWithCluster();
  /// Null unless the source is an upload, an import or a sheet.
  std::unique_ptr<StoredSheet> stored;

 private:
  void FollowLink(const Object& link);

  Catalog& catalog_;
};

/// Whether an end of the request is a saved connection or a sheet.
bool NeedsCatalog(const ExportRequest& request);

}  // namespace wharf
