#include "connectors/mysql/table_swap.h"

#include "base/strings.h"
#include "connectors/mysql/snapshots.h"

namespace wharf::mysql {
namespace {

/// What SHOW CREATE TABLE gives, without the table's name.
struct Definition {
  std::string text;
  /// "AUTO_INCREMENT=n", which `text` lacks; or empty.
  std::string counter;

  Definition(Connection& connection, const std::string& table)
      : text(connection.Query("SHOW CREATE TABLE " + table).at(0).at(1)) {
    text.erase(0, text.find("(\n"));
    const size_t options = text.find("\n) ");
    const size_t at = text.find(" AUTO_INCREMENT=", options);
    if (at == std::string::npos || at > text.find(" DEFAULT CHARSET=", options)) return;
    counter = text.substr(at + 1, text.find(' ', at + 1) - at - 1);
    text.erase(at, counter.size() + 1);
  }

  /// Such as `KEY "a" ("b")`. Unique ones are not among them, since they refuse rows.
  std::vector<std::string> PlainIndexes() const {
    std::vector<std::string> indexes;
    for (const std::string& line : Split(text, '\n')) {
      if (line.starts_with("  KEY \""))
        indexes.push_back(line.substr(2, line.size() - (line.ends_with(',') ? 3 : 2)));
    }
    return indexes;
  }
};

std::string ObstacleIn(const Relation& relation) {
  if (relation.has_triggers) return "it has triggers";
  if (relation.has_named_constraints || !relation.table.references.empty())
    return "it has foreign keys or checks";
  return relation.engine == "InnoDB" ? "" : "its engine is not InnoDB";
}

}  // namespace

std::string TableSwap::Obstacle(Connection& connection, const TableName& name,
                                const Relation& relation) {
  if (std::string obstacle = ObstacleIn(relation); !obstacle.empty()) return obstacle;
  // Without these, triggers, foreign keys or snapshots could be hidden from the user.
  const bool may_swap =
      connection.Value("SELECT " +
                       HasRights(name.schema, {"PROCESS", "SELECT", "INSERT", "DELETE", "CREATE",
                                               "ALTER", "DROP", "TRIGGER"})) == "1";
  return may_swap ? "" : "the user lacks a right that this needs";
}

TableSwap::TableSwap(Session& session, TableName name, const Relation& relation)
    : session_(session), name_(std::move(name)) {
  for (const TargetColumn& column : relation.table.columns) {
    if (!column.generated) stored_columns_.push_back(column.name);
  }
  const Definition definition(session.connection(), relation.table.sql_name);
  std::vector<std::string> changes;
  std::vector<std::string> additions;
  if (!definition.counter.empty()) changes.push_back(definition.counter);
  // An AUTO_INCREMENT column must lead some index at all times.
  const std::vector<std::string>& key = relation.table.primary_key;
  if (relation.auto_increment_column.empty() ||
      (!key.empty() && key.front() == relation.auto_increment_column)) {
    for (const std::string& index : definition.PlainIndexes()) {
      changes.push_back("DROP " + index.substr(0, index.find("\" (") + 1));
      additions.push_back("ADD " + index);
    }
  }
  const std::string stage = session.Stage();
  before_ = {fmt::format("CREATE TABLE {} LIKE {}", stage, relation.table.sql_name)};
  if (!changes.empty())
    before_.push_back(fmt::format("ALTER TABLE {} {}", stage, Join(changes, ", ")));
  if (!additions.empty()) after_ = {fmt::format("ALTER TABLE {} {}", stage, Join(additions, ", "))};
}

/// The table was not locked while the copy was filled, so it is looked at anew.
bool TableSwap::IsStillSafe() {
  Connection& connection = session_.connection();
  if (!CommitAndAwaitSnapshots(connection)) return false;
  const Definition original(connection, SqlNameOf(name_));
  if (original.text != Definition(connection, session_.Stage()).text) return false;
  if (!original.counter.empty())
    connection.Run(fmt::format("ALTER TABLE {} {}", session_.Stage(), original.counter));
  return ObstacleIn(DescribeRelation(connection, name_, Mode::kOverwrite)).empty();
}

void TableSwap::Publish() {
  const std::string table = SqlNameOf(name_);
  if (IsStillSafe()) return session_.RenameStage(table, true);
  Connection& connection = session_.connection();
  connection.Run("DELETE FROM " + table);
  if (!DescribeRelation(connection, name_, Mode::kOverwrite).table.references.empty())
    throw Error(Code::kUnavailable, "a foreign key to {} was added during the export", table)
        .Hint("try again");
  connection.Run(fmt::format("INSERT INTO {0} ({1}) SELECT {1} FROM {2}", table,
                             SqlNames(stored_columns_), session_.Stage()));
  connection.RequireNoWarning();
  session_.Commit();
}

}  // namespace wharf::mysql
