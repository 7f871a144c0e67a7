#include "connectors/mysql/row_writer.h"

#include <algorithm>
#include <bit>

#include "base/units.h"
#include "connectors/mysql/parameters.h"

namespace wharf::mysql {
namespace {

/// Enough to hide a round trip.
constexpr size_t kLoadBytes = 8 * kMiB;
/// The server keeps a tree of all parameters of an INSERT, which should stay in its cache.
const size_t kInsertValues = getenv("V") ? atoi(getenv("V")) : 4096;
constexpr size_t kInsertBytes = kMiB;
/// The bytes of a packet that are not its rows, generously.
constexpr size_t kPacketOverhead = 64;

}  // namespace

RowWriter::RowWriter(Connection& connection, RowFormat format, Refusals refusals,
                     size_t buffer_bytes)
    : connection_(connection),
      format_(std::move(format)),

      refusals_(std::move(refusals)),
      buffer_bytes_(std::min(buffer_bytes, kLoadBytes)) {
  if (format_.transport == Transport::kInsert)
    longest_statement_ =
        std::stoull(connection.Value("SELECT @@max_allowed_packet")) - kPacketOverhead;
}

void RowWriter::Write(const std::shared_ptr<const Part>& part, size_t begin, size_t end) {
  held_.parts.push_back(part);
  held_.lines.push_back(static_cast<const BytesPart&>(*part).Rows(begin, end));
  held_.rows += end - begin;
  held_.bytes += held_.lines.back().size();
  if (held_.bytes >= buffer_bytes_) SendHeld();
}

uint64_t RowWriter::Flush() {
  SendHeld();
  return std::exchange(stored_, 0);
}

void RowWriter::SendHeld() {
  const Held held = std::exchange(held_, {});
  // After a refusal the caller rolls back, and counts anew.
  const uint64_t stored = std::exchange(stored_, 0);
  if (held.rows > 0) Send(held.lines, held.rows);
  stored_ = stored + held.rows;
}

void RowWriter::Send(std::span<const std::string_view> lines, uint64_t rows) {
  const uint64_t stored =
      format_.transport == Transport::kInsert ? Insert(lines) : refusals_.Check(connection_, [&] {
        return connection_.Load(format_.Statement(), lines);
      });
  if (stored != rows) throw RowRefused({"the server left it out without a reason"}, std::nullopt);
}

uint64_t RowWriter::Insert(std::span<const std::string_view> lines) {
  const size_t most_rows =
      std::bit_floor(std::max<size_t>(kInsertValues / format_.columns.size(), 1));
  uint64_t stored = 0;
  std::vector<std::string_view> rows;
  size_t bytes = 0;
  for (std::string_view rest : lines) {
    while (!rest.empty()) {
      const std::string_view row = TakeParameterRow(rest);
      const size_t size = row.size() + 2 * format_.columns.size();
      // The server would close the connection.
      if (size > longest_statement_)
        throw RowRefused({"it is larger than the server's max_allowed_packet"}, std::nullopt);
      if (rows.size() == most_rows || bytes + size > std::min(kInsertBytes, longest_statement_)) {
        stored += InsertRows(std::exchange(rows, {}));
        bytes = 0;
      }
      rows.push_back(row);
      bytes += size;
    }
  }
  return stored + InsertRows(rows);
}

/// In powers of two, so that a few prepared statements serve for any count.
uint64_t RowWriter::InsertRows(std::span<const std::string_view> rows) {
  uint64_t stored = 0;
  for (size_t count = 0; !rows.empty(); rows = rows.subspan(count)) {
    count = std::bit_floor(rows.size());
    Statement& insert = inserts_[count];
    if (insert == nullptr) insert = connection_.Prepare(format_.Statement(count));
    stored += refusals_.Check(connection_, [&] {
      return connection_.Execute(insert, ParameterPacket(rows.first(count), format_.columns));
    });
  }
  return stored;
}

}  // namespace wharf::mysql
