#include "connectors/postgres/postgres_snapshot.h"

#include <deque>

#include "base/cancel.h"
#include "base/strings.h"
#include "connectors/postgres/copy_decoder.h"
#include "connectors/postgres/copy_encoder.h"
#include "connectors/postgres/source_columns.h"
#include "connectors/postgres/statements.h"
#include "connectors/sql/lanes.h"

namespace wharf::postgres {
namespace {

constexpr size_t kMostLanes = 4;
constexpr size_t kBatchesInPiece = 4;
/// A lane asks for this many pieces at once, so that a far server does not idle between them.
constexpr size_t kPiecesAtOnce = 16;
constexpr uint64_t kLanesFromBytes = 8 * kMiB;

/// A row for each foreign key of each table, and one for a table without any.
constexpr std::string_view kTablesQuery = R"(
SELECT n.nspname, c.relname, pn.nspname, p.relname
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
LEFT JOIN pg_constraint k ON k.conrelid = c.oid AND k.contype = 'f'
LEFT JOIN pg_class p ON p.oid = k.confrelid LEFT JOIN pg_namespace pn ON pn.oid = p.relnamespace
WHERE c.relkind IN ('r', 'p') AND NOT c.relispartition AND n.nspname = {} ORDER BY c.oid)";

/// Those relations, of a list of OIDs, that the user may lock.
constexpr std::string_view kLockableQuery = R"(
SELECT string_agg(oid::regclass::text, ', ' ORDER BY oid) FROM pg_class
WHERE oid IN ({}) AND relkind IN ('r', 'p', 'v') AND has_table_privilege(oid, 'SELECT')
  AND relnamespace <> 'pg_catalog'::regnamespace AND has_schema_privilege(relnamespace, 'USAGE'))";

/// The table's name; whether it is a plain one; whether others inherit from it; its size; and in
/// how many pages it can be read apart, which takes the TID range scans of version 14.
constexpr std::string_view kTableQuery = R"(
SELECT format('%s.%I', relnamespace::regnamespace, relname), relkind = 'r', relhassubclass, pg_table_size(oid),
       CASE WHEN relkind IN ('r', 'm') AND current_setting('server_version_num')::int >= 140000
         AND has_table_privilege(oid, 'SELECT') AND relam = 2
       THEN pg_relation_size(oid) / current_setting('block_size')::int ELSE 0 END
FROM pg_class WHERE oid = {0} AND relkind IN ('r', 'p', 'v', 'm', 'f');
SELECT attname FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid AND attnum = ANY (conkey)
WHERE conrelid = {0} AND contype = 'p' ORDER BY array_position(conkey, attnum))";

/// The table of exactly this name, else as SQL would fold it.
std::string OidOf(const TableName& name) {
  const std::string sql =
      (name.schema.empty() ? "" : SqlName(name.schema) + ".") + SqlName(name.name);
  return fmt::format("coalesce(to_regclass({}), to_regclass({}))", Literal(sql),
                     Literal(LowerAscii(sql)));
}

std::string CopyOfPiece(std::string select, uint64_t piece, uint64_t pieces, uint64_t pages_each) {
  if (piece > 0) select += fmt::format(" AND ctid >= '({},0)'", piece * pages_each);
  if (piece + 1 < pieces) select += fmt::format(" AND ctid < '({},0)'", (piece + 1) * pages_each);
  return fmt::format("COPY ({}) TO STDOUT (FORMAT binary);", select);
}

/// Cuts what one COPY sends into blocks.
class Receiver {
 public:
  Receiver(std::shared_ptr<const std::vector<SourceColumn>> columns, size_t batch_bytes,
           const BlockSink& send)
      : columns_(std::move(columns)), batch_bytes_(batch_bytes), send_(send) {}

  /// The COPY must have begun.
  void Run(Connection& connection) {
    size_t header = kBinaryHeader.size();
    connection.ReceiveCopyData([&](std::string_view row) {
      row.remove_prefix(std::exchange(header, 0));
      if (row == kBinaryTrailer) return;
      if (tuples_.size() + row.size() > batch_bytes_) Flush();
      if (rows_++ == 0) tuples_ = Buffer(batch_bytes_);
      tuples_.Append(row);
    });
    Flush();
  }

 private:
  void Flush() {
    const size_t rows = std::exchange(rows_, 0);
    if (rows == 0) return;
    send_({rows, tuples_.size(),
           [rows, columns = columns_, tuples = std::exchange(tuples_, {})] mutable {
             return DecodeRows(std::move(tuples), rows, *columns);
           }});
  }

  std::shared_ptr<const std::vector<SourceColumn>> columns_;
  size_t batch_bytes_;
  const BlockSink& send_;
  Buffer tuples_;
  size_t rows_ = 0;
};

class PostgresSnapshot : public Snapshot {
 public:
  PostgresSnapshot(Address address, const ExportRequest& request)
      : address_(std::move(address)),
        begin_("BEGIN; " + ReadingSettings(request)),
        types_(request.types),
        leader_(address_) {}

  std::string Name() const override { return address_.Name(); }
  std::string System() const override { return "postgresql"; }
  std::string Identity() override { return identity_; }

  bool IsLost() override {
    try {
      AsLeader([&] { leader_.Run("SELECT"); });
      return false;
    } catch (const Error&) {
      return true;
    }
  }

  std::vector<ListedTable> ListTables(const std::string& schema) override {
    const Result rows = leader_.Query(
        fmt::format(kTablesQuery, schema.empty() ? "current_schema()" : Literal(schema)));
    std::vector<ListedTable> tables;
    for (int row = 0; row < rows.rows(); ++row) {
      const TableName name = {rows.Text(row, 0), rows.Text(row, 1)};
      if (tables.empty() || tables.back().name != name) tables.push_back({name});
      if (!rows.IsNull(row, 3))
        tables.back().parents.push_back({rows.Text(row, 2), rows.Text(row, 3)});
    }
    return tables;
  }

  /// A table that is truncated and filled after the snapshot would show no rows. So the locks come
  /// first, and finding out which to take has a transaction of its own.
  void Begin(std::span<const TableName> tables, const std::string& query) override {
    std::vector<std::string> oids;
    for (const TableName& table : tables) oids.push_back(OidOf(table));
    std::string probe;
    if (!query.empty()) {
      probe = fmt::format("SELECT FROM {} q LIMIT 0;", Subquery(query));
      oids = {"SELECT relation FROM pg_locks WHERE pid = pg_backend_pid()"};
    }
    const std::string lockable =
        leader_
            .Run(fmt::format("{}; {} {}; ROLLBACK", begin_, probe,
                             fmt::format(kLockableQuery, Join(oids, ", "))))
            .rbegin()[1]
            .Text(0, 0);
    const Result began =
        leader_
            .Run(fmt::format(
                "{}; {} SELECT pg_export_snapshot(), current_database(); SAVEPOINT wharf", begin_,
                lockable.empty() ? ""
                                 : fmt::format("LOCK TABLE {} IN ACCESS SHARE MODE;", lockable)))
            .rbegin()[1];
    snapshot_id_ = began.Text(0, 0);
    const auto host = address_.settings.find("host");
    const bool has_standbys = host != address_.settings.end() && host->second.contains(',');
    identity_ = fmt::format("postgresql://{}/{}", has_standbys ? host->second : leader_.Endpoint(),
                            began.Text(0, 1));
  }

  std::optional<Selection> SelectTable(const TableName& name, bool alone) override {
    std::optional<Selection> selection;
    AsLeader([&] {
      const std::vector<Result> results = leader_.Run(fmt::format(kTableQuery, OidOf(name)));
      const Result& table = results[0];
      if (table.rows() == 0) return;
      const bool has_heirs = table.Flag(0, 1) && table.Flag(0, 2) && !alone;
      selection = {.from = (alone && table.Flag(0, 1) ? "ONLY " : "") + table.Text(0, 0)};
      if (!has_heirs) {
        if (table.Integer(0, 3) > 0) selection->bytes = table.Integer(0, 3);
        selection->pages = table.Integer(0, 4);
        for (int row = 0; row < results[1].rows(); ++row)
          selection->primary_key.push_back(results[1].Text(row, 0));
      }
      DescribeColumns(leader_, types_, *selection);
    });
    return selection;
  }

  Selection SelectQuery(const std::string& query) override {
    Selection selection = {.from = Subquery(query) + " q", .query = query};
    AsLeader([&] { DescribeColumns(leader_, types_, selection); });
    std::vector<std::string> names;
    names.reserve(selection.columns.size());
    for (const SourceColumn& column : selection.columns) names.push_back(column.field.name);
    selection.from += fmt::format("({})", SqlNames(names));
    return selection;
  }

  std::string Compare(const SourceColumn& column, std::string_view comparison, const Mark& mark,
                      Axis axis) const override {
    // Money compares only as the number that it is read as.
    const std::string value =
        column.expression.empty() ? SqlName(column.field.name) : column.expression;
    return fmt::format("{} {} {}", value, comparison, MarkLiteral(mark, axis));
  }

  std::unique_ptr<Scan> OpenScan(const Reading& reading) override {
    // A page stands for its long values too, which are stored apart.
    const uint64_t step = 1 + kBatchesInPiece * reading.batch_bytes * reading.selection.pages /
                                  (reading.selection.bytes.value_or(0) + 1);
    const uint64_t pieces =
        IsReadInPieces(reading) ? (reading.selection.pages + step - 1) / step : 1;
    const auto followers = std::make_shared<std::deque<std::unique_ptr<Connection>>>(
        pieces == 1 ? std::deque<std::unique_ptr<Connection>>()
                    : Follow(reading.selection.from, std::min(reading.threads, kMostLanes) - 1));
    const auto columns = std::make_shared<std::vector<SourceColumn>>();
    for (const size_t index : reading.columns) columns->push_back(reading.selection.columns[index]);

    const std::string select =
        Statement(reading, reading.condition.empty() ? "true" : reading.condition);
    const size_t lanes = followers->size() + 1;
    return ScanInLanes(reading.name, lanes, pieces,
                       [=, this, batch_bytes = reading.batch_bytes](size_t lane, size_t piece,
                                                                    const BlockSink& send) {
                         const size_t turn = piece / lanes % kPiecesAtOnce;
                         Connection& connection = lane == 0 ? leader_ : *(*followers)[lane - 1];
                         if (turn == 0) {
                           if (lane == 0) Disturb();
                           std::string copies;
                           for (size_t i = piece;
                                i < std::min(pieces, piece + kPiecesAtOnce * lanes); i += lanes)
                             copies += CopyOfPiece(select, i, pieces, step);
                           connection.Run(copies);
                         }
                         Receiver(columns, batch_bytes, send).Run(connection);
                         if (lane == 0 && (turn + 1 == kPiecesAtOnce || piece + lanes >= pieces))
                           is_disturbed_ = false;
                       });
  }

 private:
  /// Comes before any use of the leader, and undoes what one that did not end has left.
  void Disturb() {
    if (!std::exchange(is_disturbed_, true)) return;
    leader_.Abandon();
    leader_.Run("ROLLBACK TO SAVEPOINT wharf");
  }

  void AsLeader(const std::function<void()>& call) {
    Disturb();
    call();
    is_disturbed_ = false;
  }

  /// Not where the server has an index for the condition.
  bool IsReadInPieces(const Reading& reading) {
    if (reading.selection.pages == 0 || reading.selection.bytes.value_or(0) < kLanesFromBytes)
      return false;
    if (reading.condition.empty()) return true;
    const std::string sql = Statement(reading, reading.condition);
    // The answer must hold for every scan, even if new statistics come in between.
    const auto [known, is_new] = reads_all_pages_.try_emplace(sql);
    bool& reads_all = known->second;
    if (is_new) {
      AsLeader(
          [&] { reads_all = leader_.Query("EXPLAIN " + sql).Text(0, 0).starts_with("Seq Scan"); });
    }
    return reads_all;
  }

  /// More connections in the same snapshot, as far as the server allows them.
  std::deque<std::unique_ptr<Connection>> Follow(const std::string& table, size_t count) const {
    std::deque<std::unique_ptr<Connection>> followers;
    while (followers.size() < count) followers.push_back(std::make_unique<Connection>(address_));
    std::erase_if(followers, [&](const std::unique_ptr<Connection>& follower) {
      try {
        // It must not queue behind a session that waits for the leader's lock.
        follower->Run(fmt::format(
            "{}; SET TRANSACTION SNAPSHOT {}; LOCK TABLE {} IN ACCESS SHARE MODE NOWAIT", begin_,
            Literal(snapshot_id_), table));
        return false;
      } catch (const Error&) {
        ThrowIfStopRequested();
        return true;
      }
    });
    return followers;
  }

  Address address_;
  std::string begin_;
  std::vector<ColumnSetting> types_;
  Connection leader_;
  bool is_disturbed_ = false;
  std::string snapshot_id_;
  std::string identity_;
  std::map<std::string, bool> reads_all_pages_;
};

}  // namespace
}  // namespace wharf::postgres

namespace wharf {

std::shared_ptr<Snapshot> SnapshotPostgres(const std::string& url, const ExportRequest& request) {
  return std::make_shared<postgres::PostgresSnapshot>(
      postgres::Address::Parse(url, request.source_password_file), request);
}

}  // namespace wharf
