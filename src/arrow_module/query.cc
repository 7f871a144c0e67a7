// The `SqlQuery` of libwharf-arrow.so, which DuckDB runs.

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "base/room.h"
#include "base/strings.h"
#include "duckdb/database.h"
#include "engine/sql_query.h"

namespace wharf {
namespace {

using Names = std::vector<std::string>;

std::string Literal(const std::string& text) { return Enclose(text, '\''); }
std::string ListOf(const Names& texts) {
  return fmt::format("[{}]", fmt::join(texts | std::views::transform(Literal), ", "));
}

/// `defined` are the common table expressions in whose scope `node` lies.
void FindTables(const nlohmann::json& node, Names defined, Names& tables) {
  if (!node.is_structured()) return;
  if (node.contains("cte_name")) defined.push_back(LowerAscii(node["cte_name"].get<std::string>()));
  if (node.contains("cte_map")) {
    for (const nlohmann::json& entry : node["cte_map"].at("map")) {
      FindTables(entry.at("value"), defined, tables);
      defined.push_back(LowerAscii(entry.at("key").get<std::string>()));
    }
  }
  if (node.contains("table_name") && node.value("type", "") == "BASE_TABLE") {
    const std::string name = node["table_name"];
    if (!std::ranges::contains(defined, LowerAscii(name))) tables.push_back(name);
  }
  for (const auto& child : node.items()) {
    if (child.key() != "cte_map") FindTables(child.value(), defined, tables);
  }
}

/// DuckDB writes some types to Parquet with a loss, such as the 128 bits of a sum as a float. This
/// is `type` with others in their place, at any depth.
std::string Storable(const std::string& type, std::string_view for_huge) {
  if (type.contains("UNION(")) return "VARCHAR";
  std::string storable;
  for (size_t at = 0, end = 1; at < type.size(); at = end++) {
    if (type[at] == '"' || type[at] == '\'')
      end = std::min(type.find(type[at], end), type.size() - 1) + 1;
    while (IsLetter(type[at]) && end < type.size() &&
           (IsLetter(type[end]) || IsDigit(type[end]) || type[end] == '_'))
      ++end;
    constexpr std::string_view kZonedTime = "TIME WITH TIME ZONE";
    if (type.compare(at, kZonedTime.size(), kZonedTime) == 0) end = at + kZonedTime.size();
    const std::string_view word = std::string_view(type).substr(at, end - at);
    const bool is_text =
        word == "INTERVAL" || word == "BIT" || word == "BIGNUM" || word == kZonedTime;
    storable += is_text ? "VARCHAR" : word == "HUGEINT" || word == "UHUGEINT" ? for_huge : word;
  }
  return storable;
}

std::string Selection(const Names& names, const Names& types, std::string_view for_huge) {
  Names columns;
  for (size_t i = 0; i < names.size(); ++i) {
    const std::string name = Enclose(names[i], '"');
    const std::string type = Storable(types[i], for_huge);
    columns.push_back(type == types[i] ? name : fmt::format("CAST({0} AS {1}) AS {0}", name, type));
  }
  return Join(columns, ", ");
}

void Run(const SqlQuery& query) {
  Names files = {query.output};
  for (const Names& some : std::views::values(query.tables)) files.append_range(some);
  duckdb::Database database(
      query.time_zone, query.now,
      {"RESET threads", fmt::format("SET memory_limit = '{}B'", query.memory),
       "SET temp_directory = " + Literal(query.spill), "SET allowed_paths = " + ListOf(files)});
  for (const auto& [name, some] : query.tables) {
    database.Query(fmt::format(
        "CREATE VIEW {} AS FROM read_parquet({}, union_by_name = true, hive_partitioning = false)",
        Enclose(name, '"'), ListOf(some)));
  }
  const std::string from =
      fmt::format("FROM query({}){}", Literal(query.sql), query.has_no_rows ? " LIMIT 0" : "");
  const std::vector<Names> described =
      database.Texts("SELECT column_name, column_type FROM (DESCRIBE " + from + ")");
  const auto copy = [&](const std::string& selection) {
    database.Query(fmt::format("COPY (SELECT {} {}) TO {} (FORMAT parquet, USE_TMP_FILE false)",
                               selection, from, Literal(query.output)));
  };
  const std::string narrow = Selection(described[0], described[1], "BIGINT");
  const std::string wide = Selection(described[0], described[1], "DECIMAL(38,0)");
  try {
    copy(narrow);
  } catch (const Error& error) {
    if (narrow == wide || !error.cause().contains("INT128")) throw;
    copy(wide);
  }
}

}  // namespace
}  // namespace wharf

#pragma GCC visibility push(default)
extern "C" {

void WharfRunQuery(const wharf::SqlQuery& query) {
  try {
    wharf::Run(query);
  } catch (const wharf::Error& error) {
    // DuckDB stops spilling just before the disk is full, and calls that a lack of memory.
    if (error.cause().contains("failed to offload") ||
        (IsForLackOfRoom(error) && error.cause().contains(query.spill)))
      throw wharf::NoRoomFor("what the SQL spills to " + query.spill);
    if (IsForLackOfRoom(error)) throw wharf::NoRoomFor(query.output);
    throw;
  }
}

void WharfFindTables(const std::string& sql, std::vector<std::string>& tables) {
  using wharf::Code;
  const auto parsed = nlohmann::json::parse(wharf::duckdb::Database("UTC", 0).Texts(
      fmt::format("SELECT json_serialize_sql({})::VARCHAR", wharf::Literal(sql)))[0][0]);
  if (parsed.value("error_type", "") == "parser")
    throw wharf::Error(Code::kUsage, "{}", parsed.value("error_message", ""));
  if (!parsed.contains("statements") || parsed["statements"].size() != 1)
    throw wharf::Error(Code::kUsage, "the SQL must be one SELECT")
        .Hint("a PIVOT needs its values listed with IN");
  wharf::FindTables(parsed, {}, tables);
}
}
#pragma GCC visibility pop
