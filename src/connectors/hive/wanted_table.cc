#include "connectors/hive/wanted_table.h"

#include <algorithm>
#include <array>

#include "base/strings.h"
#include "connectors/hive/file_format.h"

namespace wharf::hive {
namespace {

/// The server keeps these itself.
constexpr auto kDerivedProperties = std::to_array<std::string_view>(
    {"COLUMN_STATS_ACCURATE", "EXTERNAL", "comment", "external.table.purge", "last_modified_by",
     "last_modified_time", "numFiles", "numFilesErasureCoded", "numRows", "rawDataSize",
     "totalSize", "transient_lastDdlTime"});

Definition NewTable(Desk& desk, const ExportRequest& request) {
  const std::string& name = desk.name().name;
  if (!std::ranges::all_of(name, [](char c) { return IsLetter(c) || IsDigit(c) || c == '_'; })) {
    throw Error(Code::kUsage, "{} cannot be the name of a Hive table", Quoted(name))
        .Hint("give --table a name of letters, digits and underscores");
  }
  Definition table = {.name = desk.name()};
  SetFormat(request.write, table);
  if (!request.location.empty()) {
    const Location folder = LocateFolder("location", request.location);
    desk.folders().Know(folder);
    table.kind = Definition::Kind::kExternal;
    table.location = AsServerLocation(folder);
  }
  return table;
}

Definition Recreated(Catalog& catalog, Definition table, const TableName& name,
                     const ExportRequest& request) {
  const auto refuse = [&](std::string_view reason) {
    return Error(Code::kRefused, "{} cannot be recreated, because it {}", catalog.NameOf(name),
                 reason)
        .Hint("use --mode overwrite, or drop it first");
  };
  if (!table.keys.empty()) throw refuse("is partitioned");
  if (!FormatOf(table) || table.has_buckets) return table;
  if (table.OwnsFolder() && NameOf(table.location) != table.name.name)
    throw refuse("is managed, but has a folder that a new table would not get");
  if (!table.OwnsFolder() && table.Has("external.table.purge"))
    throw refuse("would take its folder along when it is dropped");

  table.properties = catalog.PropertiesOf(table.name);
  if (table.properties.contains("comment")) table.comment = table.properties["comment"];
  std::erase_if(table.properties, [](const auto& property) {
    return property.first.starts_with("spark.sql.") ||
           std::ranges::contains(kDerivedProperties, property.first);
  });
  for (const Properties& properties : {table.properties, table.serde_properties}) {
    for (const auto& [key, value] : properties) {
      if (value.contains("(redacted)"))
        throw refuse(fmt::format("has the property {}, which the server does not show", key));
    }
  }
  const WriteOptions& asked = request.write;
  if (!asked.format.empty() || asked.delimiter || asked.escape) SetFormat(asked, table);
  table.columns.clear();
  return table;
}

}  // namespace

Definition WantedTable(Session& session, Desk& desk, const ExportRequest& request) {
  Catalog catalog(session);
  const Definition* const table = desk.Table();
  if (table == nullptr) {
    if (!request.no_create) return NewTable(desk, request);
    throw Error(Code::kNotFound, "{} does not exist, and --no-create was given",
                catalog.NameOf(desk.name()));
  }
  if (!request.location.empty() && table->kind != Definition::Kind::kView &&
      AsServerLocation(desk.FolderOf(*table)) !=
          AsServerLocation(LocateFolder("location", request.location))) {
    throw Error(Code::kSchemaMismatch, "{} exists in {}, which is not --location",
                catalog.NameOf(desk.name()), table->location);
  }
  return request.mode == Mode::kRecreate ? Recreated(catalog, *table, desk.name(), request)
                                         : *table;
}

}  // namespace wharf::hive
