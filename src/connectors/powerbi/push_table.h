#pragma once

#include "connectors/powerbi/batch_spool.h"
#include "connectors/powerbi/limits.h"
#include "connectors/powerbi/service.h"
#include "connectors/web/service_positions.h"

namespace wharf::powerbi {

/// Rows on their way to a table. It is kept in the state folder with their spool, so that a later
/// run can go on from where this one ends.
struct Journal {
  std::vector<BatchExtent> batches;
  uint64_t hash = 0;
  /// The table is emptied first, and then given this schema unless that is empty.
  bool replaces = false;
  TableSchema schema;
  bool is_incremental = false;
  /// To be published once all batches are acknowledged.
  web::ServicePositions::Changes positions;

  /// The table has been emptied, and has its schema.
  bool is_prepared = false;
  uint64_t acknowledged = 0;
  /// The batch after those has been sent, and its reply has not come.
  bool is_in_flight = false;

  /// Of the batches before `end`.
  uint64_t Rows(size_t end = SIZE_MAX) const;
};

/// What the service does not tell of a table, as Wharf's own runs have left it.
struct TableRecord {
  TableSchema schema;
  /// At least.
  uint64_t rows = 0;
  std::optional<Journal> journal;
};

/// One table of a push dataset, and what is kept about it.
class PushTable {
 public:
  PushTable(const web::Address& address, const ExportRequest& request);

  std::string Name() const;
  web::ServicePositions& positions() { return positions_; }

  /// Waits for other runs to the dataset, and looks it up. Throws if rows of an earlier run are in
  /// doubt, and this one would add to them.
  void Open(const std::string& table);
  bool Exists() const { return exists_; }
  size_t TableCount() const { return table_count_; }
  /// Empty where it is not known.
  const TableSchema& schema() const { return record_.schema; }
  bool KeepsAllRows() const { return retention_ == Retention::kNone; }
  bool KnowsRetention() const { return knows_retention_; }

  /// At least how many rows it has once `journal` is delivered.
  uint64_t RowsAfter(const Journal& journal) const;
  /// What the rate limits make that take.
  std::chrono::seconds Forecast(uint64_t requests, uint64_t rows, bool replaces) const;
  /// What delivering it does about an interrupted run, for the user. Empty if there is none.
  std::string Resumption(const Journal& journal) const;
  /// Has the contract of `Load::Commit`.
  void Deliver(Journal journal, const BatchSpool& spool);

 private:
  bool IsRerun(const Journal& journal) const;
  void SettleDoubt(Journal& journal);
  void Create(const TableSchema& schema);
  /// Completes the record's journal.
  void Complete(Journal& journal);
  void Prepare(Journal& journal);
  void SendNext(Journal& journal, Input& spool);
  Error InDoubt(const Journal& journal, std::string_view why) const;
  void Save();
  std::string FileName(std::string_view kind) const;

  const web::Address& address_;
  const ExportRequest& request_;
  std::string dataset_name_;
  Service service_;
  web::StateFolder state_;
  web::ServicePositions positions_;
  std::string table_;
  std::string dataset_;
  bool exists_ = false;
  size_t table_count_ = 0;
  Retention retention_ = Retention::kNone;
  bool knows_retention_ = true;
  TableRecord record_;
  Pacer pacer_;
  /// This run has changed the table's rows, or may have.
  bool has_touched_ = false;
};

}  // namespace wharf::powerbi
