#pragma once

#include <memory>
#include <vector>

#include "connectors/mysql/refusals.h"
#include "connectors/mysql/row_format.h"

namespace wharf::mysql {

/// Sends rows in statements of a bounded size, and throws `RowRefused` for any warning.
class RowWriter : public BulkWriter {
 public:
  /// It holds back up to `buffer_bytes` of rows for one statement.
  RowWriter(Connection& connection, RowFormat format, Refusals refusals, size_t buffer_bytes);

  std::unique_ptr<Part> Encode(std::span<const Column> columns) const override {
    return format_.Encode(columns);
  }
  void Write(const std::shared_ptr<const Part>& part, size_t begin, size_t end) override;
  uint64_t Flush() override;

  /// Stores whole encoded rows at once.
  void Send(std::span<const std::string_view> lines, uint64_t rows);

 private:
  struct Held {
    std::vector<std::shared_ptr<const Part>> parts;
    std::vector<std::string_view> lines;
    uint64_t rows = 0;
    size_t bytes = 0;
  };

  void SendHeld();
  uint64_t Insert(std::span<const std::string_view> lines);
  uint64_t InsertRows(std::span<const std::string_view> rows);

  Connection& connection_;
  RowFormat format_;
  /// By their number of rows.
  std::map<size_t, Statement> inserts_;
  Refusals refusals_;
  size_t buffer_bytes_;
  size_t longest_statement_ = 0;
  Held held_;
  uint64_t stored_ = 0;
};

}  // namespace wharf::mysql
