#include "connectors/registry/option_scopes.h"

#include <algorithm>
#include <ranges>

#include "base/error.h"

namespace wharf {
namespace {

using enum System;

/// Options that only some targets take.
struct Scope {
  std::vector<std::string_view> options;
  std::vector<System> systems;
};

std::string_view NameOf(System system) {
  constexpr auto kNames =
      std::to_array<std::string_view>({"files", "an extract", "PostgreSQL", "MySQL", "SQLite",
                                       "ODBC", "Hive", "Tableau", "Power BI", "MapR-DB"});
  return kNames.at(std::to_underlying(system));
}

}  // namespace

void RefuseForeignOptions(System target, const ExportRequest& request) {
  const std::vector<Scope> scopes = {
      {{"partition-by", "all-partitions", "to-delimiter", "compression"}, {kFiles, kHive}},
      {{"to-format"}, {kFiles, kHive, kExtract, kTableau}},
      {{"replace-where", "changes"}, {kFiles, kHive, kExtract, kPostgres, kMysql, kSqlite, kOdbc}},
      {{"call"}, {kPostgres, kMysql}},
      {{"location"}, {kHive}},
      {{"staging"}, {kHive, kMaprDb}},
      {{"state"}, {kTableau, kPowerBi, kMaprDb}},
      {{"assume"}, {kTableau, kPowerBi}},
      {{"owner", "chunk-size"}, {kTableau}},
      {{"retention"}, {kPowerBi}},
      {{"method"}, {kMaprDb}}};
  for (const std::string& name : std::views::keys(request.given)) {
    const auto bars = [&](const Scope& scope) {
      return std::ranges::contains(scope.options, name) &&
             !std::ranges::contains(scope.systems, target);
    };
    if (std::ranges::any_of(scopes, bars))
      throw Error(Code::kUsage, "--{} does not apply to {}", name, NameOf(target));
  }
}

}  // namespace wharf
