#include "engine/sql_query.h"

#include "base/arrow_module.h"

namespace wharf {

void SqlQuery::Run() const { ArrowModuleFunction<void(const SqlQuery&)>("WharfRunQuery")(*this); }

std::vector<std::string> TablesIn(const std::string& sql) {
  std::vector<std::string> tables;
  ArrowModuleFunction<void(const std::string&, std::vector<std::string>&)>("WharfFindTables")(
      sql, tables);
  return tables;
}

}  // namespace wharf
