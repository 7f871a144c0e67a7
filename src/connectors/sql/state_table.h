#pragma once

#include <map>

#include "connectors/sql/database.h"
#include "types/time_zone.h"

namespace wharf {

/// The table in which a database keeps positions, each as a text in numbered parts. Its methods
/// have the contracts of `PositionStore`.
///
/// The first part has a fence, which every save replaces on condition that it is the one claimed.
class StateTable {
 public:
  StateTable(Database& database, TableName name) : database_(database), name_(std::move(name)) {}

  /// Creates it, if that cannot wait until `Save`. Returns whether that ended the transaction.
  bool CreateEarly();
  std::optional<std::string> Claim(const std::string& position);
  void Save(const std::string& text);
  void Void(const std::function<bool(const std::string&)>& is_void);

  std::map<std::string, std::string> List();
  void Forget(std::span<const std::string> positions);

 private:
  struct Stored {
    std::string fence;
    std::string text;
    size_t parts = 0;
  };

  std::string Literal(std::string_view text) const;
  void Create();
  void Delete(const std::string& position);
  std::map<std::string, Stored> Read(const std::string& condition);
  void Insert(size_t part, const std::string& fence, std::string_view text);

  Database& database_;
  TableName name_;
  bool exists_ = false;
  std::string position_;
  Stored claimed_;
};

/// `PositionStore::Count`, for a table with these columns. A time is converted in `zone`.
uint64_t CountRows(Database& database, const Table& table, const Census& census,
                   const TimeZone& zone);

/// Whether a quick look at the table's newest rows finds those of the census, and no more.
bool EndsWithRows(Database& database, const Table& table, const Census& census,
                  const TimeZone& zone);

}  // namespace wharf
