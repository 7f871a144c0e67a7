#include "engine/state.h"

#include <fmt/chrono.h>
#include <nlohmann/json.hpp>

#include "base/strings.h"
#include "engine/incremental_run.h"

namespace wharf {
namespace {

State::Entry Describe(const std::string& name, const std::string& text) {
  try {
    const Position position = Position::FromText(text, name);
    return {
        name,
        position.table,
        position.source,
        position.column,
        position.ValueText(),
        fmt::format("{:%F %T}+00:00", std::chrono::floor<std::chrono::seconds>(position.saved_at))};
  } catch (const Error& error) {
    return {.name = name, .fault = error.what()};
  }
}

State Find(PositionStore& store, const ExportRequest& request) {
  State state;
  for (const auto& [name, text] : store.List()) {
    State::Entry entry = Describe(name, text);
    if ((request.position_name.empty() || name == request.position_name) &&
        (request.table.empty() || entry.table == store.Subject()))
      state.positions.push_back(std::move(entry));
  }
  return state;
}

}  // namespace

State ShowState(ExportRequest request, const Connectors& connectors) {
  request.no_create = request.dry_run = true;
  return Find(PositionsOf(*connectors.make_sink(request)), request);
}

State ResetState(ExportRequest request, const Connectors& connectors, bool all) {
  request.no_create = true;
  const std::unique_ptr<Sink> sink = connectors.make_sink(request);
  State state = Find(PositionsOf(*sink), request);
  std::vector<std::string> names;
  names.reserve(state.positions.size());
  for (const State::Entry& entry : state.positions) names.push_back(entry.name);
  if (names.empty() && !all)
    throw Error(Code::kNotFound, "the target has no such position")
        .Hint("wharf state TARGET lists them");
  if (names.size() > 1 && !all)
    throw Error(Code::kUsage, "the target has the positions {}", QuotedList(names))
        .Hint("choose one with --name, or pass --all");
  if (!names.empty()) PositionsOf(*sink).Forget(names);
  state.was_reset = true;
  return state;
}

std::string State::ToJson() const {
  using Json = nlohmann::ordered_json;
  Json list = Json::array();
  for (const Entry& entry : positions) {
    Json& json = list.emplace_back(Json{{"name", entry.name}});
    for (const auto& [key, text] : {std::pair{"table", entry.table},
                                    {"source", entry.source},
                                    {"column", entry.column},
                                    {"value", entry.value.value_or("")},
                                    {"saved_at", entry.saved_at},
                                    {"error", entry.fault}}) {
      if (!text.empty()) json[key] = text;
    }
  }
  return Json{{was_reset ? "reset" : "positions", list}}.dump(-1, ' ', false,
                                                              Json::error_handler_t::replace);
}

}  // namespace wharf
