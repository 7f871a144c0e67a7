#pragma once

#include "connectors/hive/catalog.h"
#include "connectors/hive/table_files.h"
#include "engine/request.h"

namespace wharf::hive {

/// Which part of a table a request reads, and by which way.
struct TableSurvey {
  /// The partitions, where the request rules some out.
  std::optional<std::vector<Partition>> chosen;
  /// Null if the rows must come through the server.
  std::unique_ptr<TableFiles> files;
  /// Why, as in "is a view".
  std::string obstacle;
  /// The folders that were looked into.
  std::vector<Listing> listings;
};

TableSurvey SurveyTable(Session& session, const Definition& table, const ExportRequest& request);

/// For the files of `table`. Asks the server for its time zone only where that matters.
ReadingRules RulesOf(Catalog& catalog, const Definition& table);

}  // namespace wharf::hive
