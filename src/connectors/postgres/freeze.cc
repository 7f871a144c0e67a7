#include "connectors/postgres/freeze.h"

#include "base/buffer.h"
#include "base/file.h"
#include "base/units.h"

namespace wharf::postgres {

void FreezeRows(Connection& connection, const std::string& table) {
  const File spool = File::Temporary();
  Buffer block(kMiB);
  connection.Run(fmt::format("COPY {} TO STDOUT (FORMAT binary)", table));
  connection.ReceiveCopyData([&](std::string_view row) {
    block.Append(row);
    if (block.size() < kMiB) return;
    spool.Write(block.view());
    block.Resize(0);
  });
  spool.Write(block.view());

  connection.Run(fmt::format("TRUNCATE {0}; COPY {0} FROM STDIN (FORMAT binary, FREEZE)", table));
  uint64_t sent = 0;
  while (const size_t count = spool.ReadAt(sent, {block.data(), kMiB})) {
    connection.SendCopyData({block.data(), count});
    sent += count;
  }
  connection.EndCopy();
}

}  // namespace wharf::postgres
