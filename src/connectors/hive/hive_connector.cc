#include "connectors/hive/hive_connector.h"

#include "connectors/hive/hive_sink.h"
#include "connectors/hive/hive_source.h"
#include "connectors/sql/sql_connector.h"

namespace wharf {
namespace {

void SignIn(const std::string& url, const ExportRequest& request) {
  MakeHiveSink(url, request)->Open("wharf_probe");
}

}  // namespace

ConnectorSpec HiveConnector() {
  return {.name = "Hive",
          .is_database = true,
          .schemes = {"hive2"},
          .aliases = {"jdbc:hive2"},
          .open_source = OpenHiveSource,
          .target_options = {"partition-by", "all-partitions", "to-delimiter", "compression",
                             "to-format", "replace-where", "changes", "location", "staging"},
          .make_sink = MakeHiveSink,
          .aim_at_table = AimAtSqlTable,
          .probe = SignIn};
}

}  // namespace wharf
