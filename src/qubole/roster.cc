#include "qubole/roster.h"

#include "qubole/conventions.h"

namespace wharf::qubole {
namespace {

void ParseLists(std::span<const char* const> lists, Json& row) {
  for (const char* list : lists) row[list] = StoredJson(row[list]);
}

}  // namespace

Json Roster::Describe(Catalog& catalog, const Caller& caller, int64_t id) const {
  caller.RequireAdmin();
  Json row = catalog.Row(fmt::format("{} WHERE id = ?", query), {id});
  if (row.is_null()) throw Error(Code::kNotFound, "there is no {} {}", noun, id);
  ParseLists(lists, row);
  return row;
}

Json Roster::Page(Catalog& catalog, const Caller& caller, const Json& parameters) const {
  caller.RequireAdmin();
  const Paging paging(parameters);
  std::vector<Json> rows = catalog.Rows(fmt::format("{} ORDER BY id{}", query, paging.Sql()));
  for (Json& row : rows) ParseLists(lists, row);
  return paging.Page(fmt::format("{}s", noun).c_str(), std::move(rows));
}

}  // namespace wharf::qubole
