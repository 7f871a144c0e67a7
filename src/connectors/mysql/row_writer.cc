#include "connectors/mysql/row_writer.h"

#include <algorithm>

#include "base/units.h"

namespace wharf::mysql {
namespace {

/// Enough to hide a round trip.
constexpr size_t kLoadBytes = 8 * kMiB;
/// The server builds a tree of a whole INSERT, which should stay in its cache.
constexpr size_t kInsertBytes = 256 * kKiB;
/// The bytes of a packet that are not its statement, generously.
constexpr size_t kPacketOverhead = 64;

}  // namespace

RowWriter::RowWriter(Connection& connection, RowFormat format, Refusals refusals,
                     size_t buffer_bytes)
    : connection_(connection),
      format_(std::move(format)),
      statement_(format_.Statement()),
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
      format_.transport == Transport::kInsert
          ? Insert(lines)
          : refusals_.Check(connection_, [&] { return connection_.Load(statement_, lines); });
  if (stored != rows) throw RowRefused({"the server left it out without a reason"}, std::nullopt);
}

uint64_t RowWriter::Insert(std::span<const std::string_view> lines) {
  uint64_t stored = 0;
  std::string sql = statement_;
  const auto run = [&] {
    if (sql.size() == statement_.size()) return;
    sql.pop_back();
    stored += refusals_.Check(connection_, [&] { return connection_.Run(sql); });
    sql.resize(statement_.size());
  };
  for (std::string_view rest : lines) {
    while (!rest.empty()) {
      const std::string_view row = rest.substr(0, rest.find('\n'));
      rest.remove_prefix(row.size() + 1);
      // The server would close the connection.
      if (statement_.size() + row.size() > longest_statement_)
        throw RowRefused({"it is larger than the server's max_allowed_packet"}, std::nullopt);
      if (sql.size() + row.size() > std::min(kInsertBytes, longest_statement_)) run();
      sql.append(row).push_back(',');
    }
  }
  run();
  return stored;
}

}  // namespace wharf::mysql
