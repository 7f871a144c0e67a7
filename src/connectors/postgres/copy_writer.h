#pragma once

#include <map>
#include <string>
#include <vector>

#include "connectors/postgres/column_types.h"
#include "connectors/postgres/connection.h"
#include "connectors/sql/database.h"

namespace wharf::postgres {

/// One COPY, and what is needed to make sense of its errors.
struct CopyPlan {
  /// As SQL.
  std::string table;
  std::vector<std::string> columns;
  std::vector<Wire> wires;
  bool freeze = false;
  /// Where `table` is only a relay: the statements that pass its rows on, and then empty it.
  std::string relay;
  std::map<std::string, std::string> constrained_columns;

  bool IsBinary() const;
  std::string Statement() const;
  std::unique_ptr<Part> Encode(std::span<const Column> values) const;
};

/// Throws `RowRefused` if `error` is the fault of a row. Else returns.
void ThrowIfRowRefused(const ServerError& error, const CopyPlan& plan);

/// Runs one COPY from the first write to each flush.
class CopyWriter : public BulkWriter {
 public:
  CopyWriter(Connection& connection, const CopyPlan& plan) : connection_(connection), plan_(plan) {}

  std::unique_ptr<Part> Encode(std::span<const Column> columns) const override {
    return plan_.Encode(columns);
  }
  void Write(const std::shared_ptr<const Part>& part, size_t begin, size_t end) override;
  uint64_t Flush() override;

 private:
  Connection& connection_;
  const CopyPlan& plan_;
  bool copying_ = false;
};

}  // namespace wharf::postgres
