#include "connectors/postgres/recopy.h"

#include "base/buffer.h"
#include "base/file.h"
#include "base/units.h"

namespace wharf::postgres {
namespace {

/// `source` is a table, with or without a list of columns.
void CopyOut(Connection& connection, const std::string& source,
             const std::function<void(std::string_view)>& take_block) {
  constexpr size_t kBlockBytes = 128 * kKiB;
  Buffer block(2 * kBlockBytes);
  connection.Run(fmt::format("COPY {} TO STDOUT (FORMAT binary)", source));
  connection.ReceiveCopyData([&](std::string_view row) {
    block.Append(row);
    if (block.size() < kBlockBytes) return;
    take_block(block.view());
    block.Resize(0);
  });
  if (block.size() > 0) take_block(block.view());
}

}  // namespace

void FreezeRows(Connection& connection, const std::string& table) {
  const File spool = File::Temporary();
  CopyOut(connection, table, [&](std::string_view block) { spool.Write(block); });

  connection.Run(fmt::format("TRUNCATE {0}; COPY {0} FROM STDIN (FORMAT binary, FREEZE)", table));
  Buffer block(kMiB);
  uint64_t sent = 0;
  while (const size_t count = spool.ReadAt(sent, {block.data(), kMiB})) {
    connection.SendCopyData({block.data(), count});
    sent += count;
  }
  connection.EndCopy();
}

uint64_t CopyAcross(Connection& from, const std::string& table, Connection& to,
                    const CopyPlan& copy) {
  to.Run(copy.Statement());
  CopyOut(from, fmt::format("{} ({})", table, SqlNames(copy.columns)),
          [&](std::string_view block) { to.SendCopyData(block); });
  return to.EndCopy();
}

}  // namespace wharf::postgres
