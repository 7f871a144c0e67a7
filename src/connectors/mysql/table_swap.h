#pragma once

#include <string>
#include <vector>

#include "connectors/mysql/catalog.h"
#include "connectors/mysql/session.h"

namespace wharf::mysql {

/// An overwrite that fills a copy of the table, builds its indexes, and gives it the table's name.
class TableSwap {
 public:
  /// Why the copy might not be the same table, or could not be made; empty if nothing speaks
  /// against it.
  static std::string Obstacle(Connection& connection, const TableName& name,
                              const Relation& relation);

  TableSwap(Session& session, TableName name, const Relation& relation);

  /// What runs before and after the rows are loaded into the session's stage.
  const std::vector<std::string>& before() const { return before_; }
  const std::vector<std::string>& after() const { return after_; }

  /// Has the contract of `Load::Commit`. Where a swap has become unsafe, it deletes the old rows
  /// and copies the new ones in one transaction.
  void Publish();

 private:
  bool IsStillSafe();

  Session& session_;
  TableName name_;
  std::vector<std::string> stored_columns_;
  std::vector<std::string> before_;
  std::vector<std::string> after_;
};

}  // namespace wharf::mysql
