#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/units.h"
#include "formats/format_options.h"

namespace wharf {

enum class Mode : uint8_t { kAppend, kOverwrite, kRecreate, kUpsert, kUpdate };
enum class OnInvalid : uint8_t { kAbort, kDrop, kNull };

enum class TypeProfile : uint8_t { kNative, kText, kExternal };

enum class Retention : uint8_t { kNone, kFifo };
enum class SendMethod : uint8_t { kSequential, kBulk };
/// What became of rows whose reply was lost.
enum class Assumption : uint8_t { kArrived, kLost };

/// A count of rows, or a percentage of those read.
struct RowLimit {
  double amount = 0;
  bool is_percentage = false;

  bool IsExceededBy(uint64_t count, uint64_t total) const {
    return static_cast<double>(count) >
           (is_percentage ? amount * static_cast<double>(total) / 100 : amount);
  }
};

/// A setting of the form `column=value`.
struct ColumnSetting {
  std::string column;
  std::string value;
};

/// Everything that a user asks of one export. Every front end builds one through `options.h`, where
/// the options are declared and described.
struct ExportRequest {
  /// As given, with any `${env:...}` still in place.
  std::string source;
  std::string target;

  std::string source_table;
  std::string query;
  /// Globs.
  std::vector<std::string> tables;
  std::vector<std::string> exclude;
  std::string source_password_file;

  std::string table;
  Mode mode = Mode::kAppend;
  bool mode_is_given = false;
  bool no_create = false;
  /// A stored procedure that takes the rows in place of a table.
  std::string call;
  std::string password_file;
  std::chrono::milliseconds lock_timeout = std::chrono::seconds(30);

  bool online = false;
  bool verify = false;

  std::vector<std::string> key;
  std::string order_by;
  std::string delete_flag;
  bool delete_missing = false;
  std::optional<RowLimit> max_removed;
  std::string replace_where;

  std::string track;
  std::string lookback;
  std::string when;
  bool changes = false;
  /// Only the source's `Provenance::increments` that the target lacks are delivered.
  bool follows_increments = false;
  std::string position_name;
  std::string start_at;
  bool reset = false;
  std::string state_table;
  /// The folder of a service's positions; empty for the usual one.
  std::string state;

  /// Keys and values, decoded.
  std::vector<ColumnSetting> partition;
  bool no_subfolders = false;
  std::string where;
  std::string since;
  std::string until;
  std::string time_column;
  /// When the run began, in seconds since 1970. `Completed` sets it if it is 0.
  int64_t now = 0;

  std::vector<std::string> columns;
  std::vector<ColumnSetting> renames;
  std::vector<ColumnSetting> types;
  std::vector<std::string> required;
  bool ignore_extra_columns = false;
  bool add_columns = false;
  bool by_position = false;
  bool all_columns = false;

  OnInvalid on_invalid = OnInvalid::kAbort;
  std::string rejects;
  std::optional<RowLimit> max_rejects;
  std::string error_column;
  bool round = false;

  ReadOptions read;
  std::optional<char> decimal_mark;
  std::optional<char> thousands;
  std::vector<std::string> currencies;
  /// The significant digits that decimals are rounded to.
  std::optional<uint64_t> decimal_precision;
  /// Each a pattern, or `column=pattern`.
  std::vector<std::string> date_patterns;
  std::string time_zone = "UTC";
  WriteOptions write;
  std::vector<std::string> partition_by;
  bool all_partitions = false;
  /// For Hive: folders, as given.
  std::string staging;
  std::string location;
  std::string output_date_pattern;
  /// Days get only the part of that pattern that shows the date.
  bool days_without_time = false;
  /// Standard output gets rows as they come, so a failure leaves its reader with some.
  bool streams = false;
  TypeProfile type_profile = TypeProfile::kNative;

  std::string owner;
  /// 0 for the usual.
  uint64_t chunk_bytes = 0;
  std::optional<Retention> retention;
  SendMethod send_method = SendMethod::kSequential;
  std::optional<Assumption> assume;

  bool dry_run = false;
  /// 0 for one on each core.
  uint64_t threads = 0;
  uint64_t memory = 512 * kMiB;
  uint64_t retries = 0;
  std::chrono::milliseconds retry_delay = std::chrono::seconds(5);
  /// 0 for none.
  std::chrono::milliseconds timeout{};

  /// A label or a Spark master's URL; empty for this machine.
  std::string cluster;
  /// 0 to go by the size of the source.
  uint64_t task_bytes = 0;
  uint64_t connections = 16;
  /// In a task: the files of the source that are worth opening.
  std::set<std::string> only_files;

  /// The options that were applied, in order, from which another process can make the same request.
  std::vector<std::pair<std::string, std::string>> given;

  bool IsIncremental() const { return !track.empty() || changes || follows_increments; }
  bool HasTimeRange() const { return !since.empty() || !until.empty(); }
  bool RemovesRows() const { return mode == Mode::kOverwrite || delete_missing; }
  bool MatchesByKey() const { return mode == Mode::kUpsert || mode == Mode::kUpdate; }
  /// Of several rows with one key, only the last is delivered.
  bool KeepsLastOfKey() const { return MatchesByKey() || !key.empty(); }
};

}  // namespace wharf
