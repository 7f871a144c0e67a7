#pragma once

#include <memory>

#include "connectors/mysql/row_writer.h"

namespace wharf::mysql {

/// How to fill a hidden table, whose rows need not commit together.
struct SortedLoad {
  RowFormat format;
  Refusals refusals;
  /// The integer column that leads the primary key.
  size_t key_column;
  size_t connections;
  size_t buffer_bytes;
};

/// Sends nothing before its one `Flush`. That sends the rows in the order of the key, in which
/// InnoDB only appends to its pages, and commits them over several connections of its own.
std::unique_ptr<BulkWriter> OpenSortedWriter(const Address& address,
                                             std::chrono::milliseconds lock_timeout,
                                             SortedLoad load);

}  // namespace wharf::mysql
