#include "connectors/tableau/actions.h"

#include <nlohmann/json.hpp>

#include "base/strings.h"
#include "connectors/hyper/extract.h"
#include "types/convert.h"
#include "types/render.h"

namespace wharf::tableau {
namespace {

using Json = nlohmann::ordered_json;

Json AllOf(const Json& conditions) {
  return conditions.size() == 1 ? conditions.front() : Json{{"op", "and"}, {"args", conditions}};
}

Json Constant(const Limit& limit) {
  const Column& value = limit.value;
  const Kind kind = value.type.kind;
  if (!value.IsNull(0) && value.type.IsDate() && limit.column.type.IsDate()) {
    Findings none;
    return {{"type", "datetime"},
            {"v", RenderIso(Convert(value, FieldType::Clock(Kind::kInstant), {}, none)).Text(0)}};
  }
  if (!value.IsNull(0) && limit.test == Limit::Test::kEquals) {
    if (kind == Kind::kString) return {{"type", "string"}, {"v", value.Text(0)}};
    if (kind == Kind::kInteger) return {{"type", "integer"}, {"v", *value.Values<int64_t>()}};
    if (kind == Kind::kBoolean) return {{"type", "boolean"}, {"v", *value.Values<uint8_t>() != 0}};
  }
  throw Error(Code::kRefused, "Tableau cannot tell which old rows to replace by this value of {}",
              Quoted(limit.column.name))
      .Hint(
          "a range needs a date column, and a partition a text, an integer or a date; --mode "
          "recreate replaces all rows");
}

Json Within(std::span<const Limit> limits) {
  Json conditions;
  for (const Limit& limit : limits) {
    const char* test = limit.test == Limit::Test::kEquals    ? "eq"
                       : limit.test == Limit::Test::kAtLeast ? "gte"
                                                             : "lt";
    conditions.push_back(
        {{"op", test}, {"target-col", limit.column.name}, {"const", Constant(limit)}});
  }
  return AllOf(conditions);
}

}  // namespace

std::string UpdateActions(const LoadSpec& spec, const ExportRequest& request) {
  const TableName table = hyper::ExtractTable(request);
  Json actions;
  const auto add = [&](std::string_view action, std::string_view source, const Json& condition) {
    Json& added = actions.emplace_back(
        Json{{"action", action}, {"target-schema", table.schema}, {"target-table", table.name}});
    if (!source.empty()) added.update({{"source-schema", table.schema}, {"source-table", source}});
    if (!condition.is_null()) added["condition"] = condition;
  };
  if (request.MatchesByKey()) {
    Json pairs;
    for (const std::string& name : spec.key)
      pairs.push_back({{"op", "eq"}, {"target-col", name}, {"source-col", name}});
    add(request.mode == Mode::kUpsert ? "upsert" : "update", table.name, AllOf(pairs));
    if (!request.delete_flag.empty()) add("delete", hyper::kDeletedTable, AllOf(pairs));
  } else {
    add("delete", "", Within(spec.limits));
    add("insert", table.name, nullptr);
  }
  return Json{{"actions", actions}}.dump();
}

}  // namespace wharf::tableau
