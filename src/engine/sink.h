#pragma once

// The contract of a target. The engine calls, in this order:
//
//   Sink::Open -> NewColumn* -> Prepare -> Begin -> (Load::Encode, Stage)* -> Finish -> Commit
//
// Readers see nothing until Commit. Destroying the load and the sink before it discards all that
// was staged, and so does the death of the process, at the latest when the next run begins.
//
// On a cluster the driver calls `Load::Invite` and `Adopt` in place of `Encode` and `Stage`. Each
// task plans with a sink of its own, as a dry run, and goes on:
//
//   BeginShare -> (Load::Encode, Stage)* -> Finish -> Commit

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "engine/position_store.h"
#include "engine/request.h"
#include "types/batch.h"
#include "types/target_column.h"

namespace wharf {

/// Columns that go with the rows to a sink, but are not stored.
constexpr std::string_view kOrderColumn = "_wharf_order";
/// 1 for a row that deletes its key; else 0 or NULL.
constexpr std::string_view kDeleteColumn = "_wharf_delete";
/// Its `RowId`.
constexpr std::string_view kRowIdColumn = "_wharf_row";

/// A target that rows must fit as it is.
struct ExistingTarget {
  std::vector<TargetColumn> columns;
  std::vector<std::string> primary_key;
};

class Source;

/// How some of a target's old rows lie towards the scope of an overwrite.
enum class Overlap : uint8_t { kNone, kSome, kAll };

/// A bound on the rows that may be removed, which `--partition`, `--since` or `--until` implies.
struct Limit {
  enum class Test : uint8_t { kEquals, kAtLeast, kBelow };

  TargetColumn column;
  Test test;
  /// One row: of the column's type for kEquals, where it may be NULL, and else a date or number.
  Column value;

  std::string_view Operator() const {
    return test == Test::kEquals ? "=" : test == Test::kAtLeast ? ">=" : "<";
  }
};

/// What a run is about to deliver. `Load::Encode` gets `columns`, then `bookkeeping`, and then the
/// row ids if the method wants them.
struct LoadSpec {
  std::vector<TargetColumn> columns;
  /// `kOrderColumn` and `kDeleteColumn`, where they are in use.
  std::vector<TargetColumn> bookkeeping;
  /// Those of `columns` that an existing target lacks.
  std::vector<std::string> added;
  /// Empty if rows are not told apart by a key.
  std::vector<std::string> key;
  /// The column whose highest value wins among rows of one key, if any.
  std::string order_by;
  /// Unknown for a pipe.
  std::optional<uint64_t> source_bytes;
  /// A rough guess, for choosing a method; 0 if there is none.
  uint64_t expected_rows = 0;
  size_t threads = 1;
  /// An earlier attempt threw `MethodUnavailable`.
  bool method_failed = false;
  /// What the load may hold in memory.
  size_t buffer_bytes = 0;
  /// An earlier attempt threw `RowRefused`. Take no short cut, and report
  /// each refused row to its handler.
  bool careful = false;
  /// Under `--changes`: `Receipt::changed_keys` is wanted.
  bool samples_changes = false;
  /// The tasks of a cluster stage the rows.
  bool on_cluster = false;
  /// Set where only the rows that changed are staged. Then the `KeyFeed` gives the keys to remove,
  /// and this, once all is staged, the rows that the target should have already.
  std::function<std::vector<RowId>()> expected_unchanged;
  /// For a sink with SQL: what narrows `--replace-where`, and then the whole as a condition, which
  /// that sink sets.
  std::vector<Limit> limits;
  std::string scope;
  /// Set where `--replace-where`, or an option that implies it, limits what is removed. For a
  /// target without SQL of its own: scans old rows, partition keys included, and tells how many are
  /// in scope. kAll if there are none.
  std::function<Overlap(const Source& old_rows)> overlap;
};

/// How a sink will do it, for the user to read.
struct LoadMethod {
  std::string name;
  std::string reason;
  std::vector<std::string> statements;
  std::vector<std::string> locks;
  /// Set for a target that cannot take the rows all or nothing: what a failure may leave.
  std::string caveat;
  bool wants_row_ids = false;
  /// Only the target can tell the counts, so a dry run uses its load too, short of `Commit`.
  bool counts_in_target = false;
  /// Under `LoadSpec::on_cluster`: how many tasks may stage at once. 0 if the target cannot be
  /// staged from other machines.
  uint64_t most_tasks = 0;
};

/// A server's objection to one row.
struct Refusal {
  std::string reason;
  /// The target column at fault, if known.
  std::string column;
};

/// Is told the index, within its part, of a row that the server refused. If it returns, the load
/// goes on without that row.
using RefusalHandler = std::move_only_function<void(size_t row, const Refusal&)>;

/// Thrown by a load that cannot go on after the server refused a row.
class RowRefused : public Error {
 public:
  RowRefused(Refusal refusal, std::optional<uint64_t> row)
      : Error(Code::kInvalidData, "the target refused a row: {}", refusal.reason),
        refusal_(std::move(refusal)),
        row_(row) {}

  const Refusal& refusal() const { return refusal_; }
  /// Its index among all rows staged, where the server said.
  std::optional<uint64_t> row() const { return row_; }

 private:
  Refusal refusal_;
  std::optional<uint64_t> row_;
};

/// Thrown by a load whose fast method turned out not to be safe. The engine tries again with
/// `LoadSpec::method_failed`, and `threads` at 1.
class MethodUnavailable : public Error {
 public:
  using Error::Error;
};

/// Thrown where the target turns out not to be as the last run under `--changes` left it. The
/// engine tries again with all rows.
class RecordStale : public Error {
 public:
  explicit RecordStale(std::string_view why) : Error(Code::kInternal, "{}", why) {}
};

/// What became of the rows staged. Those that are not counted here were written.
struct Receipt {
  uint64_t unchanged = 0;
  uint64_t deleted = 0;
  /// Rows that lost to another with their key, matched none to update, or were kept out by a
  /// trigger.
  uint64_t skipped = 0;
  /// Rows of the target that `--delete-missing` removed.
  uint64_t removed = 0;
  /// Of those skipped, the ones that lost to another with their key.
  uint64_t superseded = 0;
  /// Of those written, where some may have been updated instead.
  std::optional<uint64_t> inserted;
  /// Rows of the target that a delete flag removed.
  uint64_t flagged_out = 0;
  /// The key columns of a few of the rows that were written.
  std::vector<Column> changed_keys;
  /// Rows refused too late for their handlers. The load may stop looking once the policy is sure to
  /// end the run.
  std::map<RowId, Refusal> refused;
  std::vector<std::string> notes;
  /// Of a task's load: what it has staged, for `Load::Adopt`.
  std::string staged;
};

class Load;

/// If any row was rejected, stages the key columns of every row of the source, rejected or not.
using KeyFeed = std::function<void(Load& keys)>;

/// One delivery in progress. It must not outlive its sink.
class Load {
 public:
  virtual ~Load() = default;

  /// Thread-safe. The columns have the types of the spec, passed its checks, and are not empty.
  virtual std::unique_ptr<Part> Encode(std::span<const Column> columns) const = 0;

  /// Called for each part in source order, by one thread. `on_refusal` may be called during this
  /// call, a later one or `Finish`; it keeps the source rows alive, so drop it when done.
  virtual void Stage(std::shared_ptr<const Part> part, RefusalHandler on_refusal) = 0;

  /// On a cluster: tells `Sink::BeginShare` where to stage.
  virtual std::string Invite() { return ""; }
  /// Takes over what a task has staged: of each share one attempt's, in source order.
  virtual void Adopt(const std::string& /*staged*/) {}

  /// Does all that is left short of publishing.
  virtual Receipt Finish(const KeyFeed& feed_keys) = 0;

  /// Publishes, and is not interrupted by a stop request. `Code::kOutcomeUnknown` means that it may
  /// have taken effect; any other error, that it has not.
  virtual void Commit() = 0;
};

/// A target, for one attempt at one request. Under `dry_run` it changes nothing, and makes no one
/// wait.
class Sink {
 public:
  virtual ~Sink() = default;

  /// For messages, without secrets.
  virtual std::string Name() const = 0;
  /// The path or URL of the file or folder that it writes; empty if there is none.
  virtual std::string LocalPath() const { return ""; }

  /// Takes whatever keeps the target's definition from changing, and returns the columns that rows
  /// must fit. Nothing if they will be made from the source's. `default_table` may be empty.
  virtual std::optional<ExistingTarget> Open(const std::string& default_table) = 0;

  /// The column that it would create to hold `field` exactly. The type is never kUntyped.
  virtual TargetColumn NewColumn(const Field& field) const = 0;
  /// Whether numbers are stored as their digits, so that 12.50 can stay 12.50.
  virtual bool WritesDigits() const { return false; }

  /// Whether it evaluates `--replace-where` itself.
  virtual bool HasSql() const { return false; }

  /// Whether `LoadSpec::limits` are wanted, although `Open` gave no columns.
  virtual bool TakesLimits() const { return false; }

  /// The kind of database, where it can create the `Provenance::native_columns` of that kind.
  virtual std::string System() const { return ""; }
  /// Tells it, before `NewColumn`, how many columns the key of a new table has.
  virtual void ExpectKey(size_t /*columns*/) {}

  /// Null for a target that cannot keep a position with its rows.
  virtual PositionStore* Positions() { return nullptr; }

  /// Chooses how to load. Throws if no way keeps the guarantees.
  virtual LoadMethod Prepare(const LoadSpec& spec) = 0;
  virtual std::unique_ptr<Load> Begin() = 0;

  /// Where the location as given needs this machine's files or variables: one that does not. It
  /// holds the password.
  virtual std::string PortableLocation() { return ""; }
  /// The load of a task, for a method with `most_tasks`. Its `Commit` publishes nothing, but makes
  /// the rows outlast the task. Any number of attempts at one share may commit, at any time.
  virtual std::unique_ptr<Load> BeginShare(const std::string& /*invitation*/, size_t /*share*/) {
    return nullptr;
  }
};

}  // namespace wharf
