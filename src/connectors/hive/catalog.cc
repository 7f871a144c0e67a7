#include "connectors/hive/catalog.h"

#include <algorithm>

#include "base/error.h"
#include "base/strings.h"
#include "connectors/hive/sql_text.h"
#include "engine/pipeline.h"
#include "types/convert.h"
#include "types/render.h"

namespace wharf::hive {
namespace {

/// Each partition takes a statement, so many are shared out among sessions.
constexpr size_t kMostSessions = 4;
constexpr size_t kPartitionsPerSession = 16;

std::optional<Definition> DescribePartition(Session& session, const Definition& table,
                                            const Partition& partition) {
  try {
    return Definition::Parse(session.Rows(fmt::format(
        "DESCRIBE FORMATTED {} {}", Identifier(table.name), PartitionClause(partition))));
  } catch (const Error& error) {
    if (error.code() != Code::kDatabase) throw;
    return std::nullopt;
  }
}

}  // namespace

std::string PartitionClause(const Partition& partition) {
  std::vector<std::string> parts;
  for (const auto& [key, value] : partition)
    parts.push_back(Identifier(key) + '=' + Literal(value ? *value : kNullPartition));
  return fmt::format("PARTITION ({})", Join(parts, ", "));
}

std::string FolderName(const Partition& partition) {
  std::string name;
  for (const auto& [key, value] : partition) AppendPartitionName(key, value, name);
  return name;
}

std::optional<std::string> CanonicalValue(const std::optional<std::string>& value,
                                          const ColumnType& type) {
  return value.transform([&](const std::string& text) {
    Findings misfit;
    const Column untyped = Column::Repeated(FieldType::Of(Kind::kUntyped), text, 1);
    const FieldType field = type.Field(9);
    return RenderValue(Convert(untyped, field, {}, misfit), 0).value_or(text);
  });
}

TableName Catalog::Resolve(TableName name) const {
  if (name.schema.empty()) name.schema = session_.address().database;
  return {LowerAscii(name.schema), LowerAscii(name.name)};
}

std::string Catalog::NameOf(const TableName& table) const {
  return fmt::format("table {} in {}", Quoted(table.Text()), session_.address().Name());
}

TextRows Catalog::DescribeInFull(const std::string& statement) {
  TextRows rows = session_.Rows(statement);
  const auto is_cut = [](const auto& row) {
    return row.size() > 1 && row[1].contains(" more field");
  };
  if (session_.IsSpark() && std::ranges::any_of(rows, is_cut)) {
    session_.Execute(fmt::format("SET spark.sql.debug.maxToStringFields={}", kMaxColumns));
    rows = session_.Rows(statement);
  }
  return rows;
}

std::optional<Definition> Catalog::Describe(const TableName& table) {
  TextRows rows;
  try {
    rows = DescribeInFull("DESCRIBE FORMATTED " + Identifier(table));
  } catch (const Error& error) {
    if (error.code() != Code::kDatabase || std::ranges::contains(Tables(table.schema), table.name))
      throw;
    return std::nullopt;
  }
  Definition definition = Definition::Parse(rows);
  definition.name = table;
  // Spark describes no property that is empty, as a text table's text for NULL may be.
  if (session_.IsSpark() && definition.input_format.ends_with("TextInputFormat")) {
    for (const auto& [name, value] : PropertiesOf(table)) {
      if (value.empty()) definition.properties.emplace(name, value);
    }
  }
  return definition;
}

std::vector<std::string> Catalog::Tables(const std::string& database) {
  std::vector<std::string> names;
  // Spark puts the database first.
  for (const auto& row : session_.Rows("SHOW TABLES IN " + Identifier(database)))
    names.push_back(LowerAscii(row[row.size() > 2 ? 1 : 0]));
  return names;
}

Properties Catalog::PropertiesOf(const TableName& table) {
  Properties properties;
  for (const auto& row : session_.Rows("SHOW TBLPROPERTIES " + Identifier(table))) {
    // Spark lists those of the SerDe too.
    if (!session_.IsSpark() || !row.front().starts_with("option."))
      properties[row.front()] = row.back();
  }
  return properties;
}

std::string Catalog::LocationOf(const std::string& database) {
  // Hive gives one row, and Spark one for each fact.
  for (const auto& row : session_.Rows("DESCRIBE DATABASE " + Identifier(database))) {
    if (row.size() > 2) return row[2];
    if (row.front() == "Location") return row.back();
  }
  return "";
}

std::vector<Partition> Catalog::Partitions(const Definition& table) {
  std::vector<Partition> partitions;
  if (table.keys.empty()) return partitions;
  TextRows rows = session_.Rows("SHOW PARTITIONS " + Identifier(table.name));
  std::ranges::sort(rows);
  for (const auto& row : rows) {
    if (partitions.emplace_back(PartitionsIn(row.front())).size() != table.keys.size()) {
      throw Error(Code::kDatabase, "{} has the partition {}, which lacks a key", NameOf(table.name),
                  Quoted(row.front()));
    }
  }
  return partitions;
}

std::vector<std::optional<Definition>> Catalog::Describe(const Definition& table,
                                                         std::span<const Partition> partitions) {
  std::vector<std::optional<Definition>> described(partitions.size());
  const size_t lanes =
      std::clamp<size_t>(partitions.size() / kPartitionsPerSession, 1, kMostSessions);
  ForEachInParallel(lanes, lanes, [&](size_t lane) {
    Session own(session_.address());
    for (size_t i = lane; i < partitions.size(); i += lanes)
      described[i] = DescribePartition(lane == 0 ? session_ : own, table, partitions[i]);
  });
  return described;
}

std::string Catalog::TimeZone() {
  const TextRows rows = session_.Rows(session_.IsSpark() ? "SET spark.sql.session.timeZone"
                                                         : "SET system:user.timezone");
  const std::string said = rows.empty() ? "" : rows.front().back();
  const std::string zone = said.substr(said.find('=') + 1);
  return zone == "Etc/UTC" || zone == "GMT" || zone == "Etc/GMT" || zone == "Z" ? "UTC" : zone;
}

}  // namespace wharf::hive
