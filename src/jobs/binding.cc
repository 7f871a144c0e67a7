#include "jobs/binding.h"

#include <algorithm>

#include "base/fence.h"
#include "base/secrets.h"
#include "cluster/spark.h"
#include "connectors/registry/locations.h"
#include "engine/options.h"
#include "jobs/definition.h"
#include "jobs/reach.h"
#include "jobs/sealing.h"

namespace wharf {
namespace {

bool IsName(const std::string& location) {
  return location.starts_with('@') || location.starts_with("sheet:");
}

}  // namespace

Connectors ConnectorsWithCluster() {
  Connectors connectors = AllConnectors();
  connectors.open_cluster = cluster::OpenSpark;
  return connectors;
}

void ActAsOwnerOf(Catalog& catalog, const Object& object) {
  if (object.owner == 0) return;
  Within(object.path, [&] { RequireReach(catalog, Caller(catalog, object.owner), object); });
  for (const std::string& folder : AllowedFolders(catalog)) Fence(folder);
}

std::string LocationAt(Catalog& catalog, const Object& holder, const std::string& field,
                       const Json& place, std::string& table) {
  const std::optional<Referent> to = ReferenceIn(catalog, place);
  if (!to) return Unseal(catalog, holder, field, place);
  std::string start = LocationOf(catalog, to->object);
  if (IsDatabase(start)) {
    if (to->rest.size() > 1 && !table.empty())
      throw Error(Code::kUsage, "the table is named twice: after @{}, and as an option",
                  to->object.name());
    if (to->rest.size() > 1) table = to->rest.substr(1);
    return start;
  }
  std::string location = Below(start, to->rest);
  if (holder.owner != 0 && IsLocalPath(start)) {
    RequireAllowedPath(catalog, location, {BeforeWildcards(start)});
    Fence(BeforeWildcards(start));
  }
  return location;
}

void Binding::Set(std::string_view option, const std::string& value) {
  FindOption(option)->Apply(request, value);
}

void Binding::SetSource(const Object& holder, const std::string& field, const Json& place) {
  std::optional<Referent> to = ReferenceIn(catalog_, place);
  if (to && to->object.kind == ObjectKind::kLink) return FollowLink(to->object);
  if (!to || !to->object.HasResults()) {
    std::string table = request.source_table;
    request.source = LocationAt(catalog_, holder, field, place, table);
    if (table != request.source_table) Set("source-table", table);
    return;
  }
  if (!request.cluster.empty() || !request.tables.empty() || !request.query.empty() ||
      !request.source_table.empty() || !request.partition.empty())
    throw Error(Code::kUsage,
                "cluster, tables, query, source-table and partition do not apply to a sheet")
        .Hint("choose its rows with where");
  stored = std::make_unique<StoredSheet>(catalog_, to->object, KeptSheet(to->object, to->rest));
  request.source = stored->Name();
  connectors.open_source = [this](const ExportRequest& /*same*/) {
    return stored->Open(stored->Whole());
  };
}

void Binding::FollowLink(const Object& link) {
  ActAsOwnerOf(catalog_, link);
  for (const auto& [option, value] : request.given) {
    if (link.definition.contains(option) && option != "type" && option != "threads" &&
        option != "memory")
      throw Error(Code::kUsage, "{} is set by the link {} already", option, link.path);
  }
  const std::vector<ColumnSetting> own_types = request.types;
  ApplyOptions(link.definition, request);
  request.types.append_range(own_types);
  SetSource(link, "source", link.definition["source"]);
}

void Binding::SetTarget(const Object& holder, const std::string& field, const Json& place) {
  std::string table = request.table;
  request.target = LocationAt(catalog_, holder, field, place, table);
  if (table != request.table) Set("table", table);
}

void Binding::ResolveNames() {
  const auto stored_place = [&](PlaceField::Role role, const std::string& text) {
    return StoredPlace(catalog_, {}, role, text, {});
  };
  if (IsName(request.source))
    SetSource({}, "", stored_place(PlaceField::Role::kSource, request.source));
  if (IsName(request.target))
    SetTarget({}, "", stored_place(PlaceField::Role::kTarget, request.target));
}

bool NeedsCatalog(const ExportRequest& request) {
  return IsName(request.source) || IsName(request.target);
}

}  // namespace wharf
