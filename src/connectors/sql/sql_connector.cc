#include "connectors/sql/sql_connector.h"

#include "base/strings.h"
#include "connectors/sql/sql_sink.h"
#include "connectors/sql/sql_source.h"

namespace wharf {

ConnectorSpec SqlConnector(ConnectorSpec spec,
                           ConnectorSpec::Opener<std::unique_ptr<Database>> connect,
                           const ConnectorSpec::Opener<std::shared_ptr<Snapshot>>& snapshot) {
  const auto snapshots = [snapshot](const std::string& location,
                                    const ExportRequest& request) -> SnapshotFactory {
    if (!request.partition.empty())
      throw Error(Code::kUsage, "--partition does not apply to a database").Hint("use --where");
    return [snapshot, location, &request] { return snapshot(location, request); };
  };
  spec.is_database = true;
  spec.open_source = [snapshots](const std::string& location, const ExportRequest& request) {
    return OpenSqlSource(snapshots(location, request), request);
  };
  spec.open_tables = [snapshots](const std::string& location, const ExportRequest& request) {
    return OpenSqlTables(snapshots(location, request), request);
  };
  spec.list_tables = [snapshot](const std::string& location, const ExportRequest& request) {
    std::vector<std::string> names;
    for (const ListedTable& table : snapshot(location, request)->ListTables(""))
      names.push_back(table.name.name);
    return names;
  };
  spec.target_options.insert(spec.target_options.end(), {"replace-where", "changes"});
  spec.make_sink = [connect = std::move(connect)](const std::string& location,
                                                  const ExportRequest& request) {
    return MakeSqlSink(connect(location, request), request);
  };
  spec.aim_at_table = AimAtSqlTable;
  spec.probe = spec.list_tables;
  return spec;
}

void AimAtSqlTable(const std::string& table, ExportRequest& request) {
  TableName name = TableName::Parse(request.table.empty() ? "*" : request.table);
  name.name = ReplaceAll(name.name, "*", table);
  request.table = (name.schema.empty() ? "" : SqlName(name.schema) + ".") + SqlName(name.name);
}

}  // namespace wharf
