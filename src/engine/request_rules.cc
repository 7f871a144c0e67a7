#include "engine/request_rules.h"

#include <algorithm>
#include <array>

#include "base/clock.h"
#include "base/error.h"
#include "base/settings.h"
#include "base/strings.h"
#include "engine/time_range.h"
#include "engine/when.h"
#include "types/date_pattern.h"
#include "types/field_type.h"
#include "types/time_zone.h"

namespace wharf {
namespace {

constexpr size_t kLongestPositionName = 100;

void Refuse(bool broken, std::string_view rule) {
  if (broken) throw Error(Code::kUsage, "{}", rule);
}

void CheckSource(const ExportRequest& request) {
  const bool has_many = !request.tables.empty();
  Refuse(std::ranges::count(
             std::array{has_many, !request.query.empty(), !request.source_table.empty()}, true) > 1,
         "only one of --source-table, --query and --tables can be given");
  Refuse(!request.exclude.empty() && !has_many, "--exclude needs --tables");
  Refuse(has_many && !request.table.empty() && !request.table.contains('*'),
         "with --tables, --table needs a * for each table's name, as in 'archive.*'");
}

void CheckIncrement(const ExportRequest& request) {
  const bool tracks = !request.track.empty() || request.follows_increments;
  Refuse(tracks && request.changes, "--track and --changes cannot go together");
  Refuse(!tracks && !(request.lookback.empty() && request.start_at.empty()),
         "--lookback and --start-at need --track");
  Refuse(
      !request.IsIncremental() &&
          (request.reset || !(request.when + request.position_name + request.state_table).empty()),
      "--when, --name, --reset and --state-table need --track or --changes");
  if (!request.IsIncremental()) return;
  Refuse(request.mode == Mode::kOverwrite || request.mode == Mode::kRecreate,
         "overwrite and recreate would replace all earlier rows with only the new ones; use append "
         "or upsert");
  Refuse(request.changes && !request.MatchesByKey(), "--changes needs --mode upsert or update");
  Refuse(!request.lookback.empty() && !request.MatchesByKey(),
         "--lookback reads rows again, so it needs --mode upsert");
  Refuse(request.delete_missing && (tracks || !request.when.empty()),
         "--delete-missing would delete the rows that --track or --when leaves out; use --changes "
         "alone");
  Refuse(request.position_name.size() > kLongestPositionName,
         "--name can have up to 100 characters");
  if (!request.when.empty()) WhenAsSql(request.when);
}

void CheckRequest(const ExportRequest& request) {
  CheckSource(request);
  CheckIncrement(request);
  for (const ColumnSetting& type : request.types) {
    if (!ParseFieldType(type.value)) {
      throw Error(Code::kUsage, "{} is not a field type", Quoted(type.value))
          .Hint(
              "use string, integer, big_integer, float, decimal(p,s), big_decimal, boolean, date, "
              "time, timestamp, timestamptz, uuid, json or binary");
    }
  }
  Refuse(request.read.delimiter && request.read.delimiter == request.read.quote,
         "--delimiter and --quote must differ");
  Refuse(request.thousands &&
             (request.thousands == request.decimal_mark || IsDigit(*request.thousands)),
         "--thousands can be neither the decimal mark nor a digit");
  [[maybe_unused]] const TimeZone throws_if_unknown(request.time_zone);

  Refuse(!request.order_by.empty() && !request.KeepsLastOfKey(),
         "--order-by needs --key, or --mode upsert or update");
  Refuse(!request.delete_flag.empty() && !request.MatchesByKey(),
         "--delete-flag needs --mode upsert or update");
  Refuse(request.delete_missing && request.mode != Mode::kUpsert,
         "--delete-missing needs --mode upsert");
  Refuse(request.max_removed && !request.delete_missing, "--max-removed needs --delete-missing");
  Refuse(!request.replace_where.empty() && !request.RemovesRows(),
         "--replace-where needs --mode overwrite or --delete-missing");
  Refuse(!request.error_column.empty() && request.on_invalid != OnInvalid::kNull,
         "--error-column needs --on-invalid null");
  Refuse(request.delete_missing && !request.where.empty() && request.replace_where.empty(),
         "--delete-missing would delete the rows that --where leaves out; limit it with "
         "--replace-where");
  Refuse(!request.call.empty() &&
             (!request.table.empty() || !request.tables.empty() || request.mode != Mode::kAppend ||
              !request.key.empty() || request.verify || request.add_columns),
         "--call only hands rows on, so it goes with none of --table, --tables, --mode, --key, "
         "--verify and --add-columns");
  Refuse(request.by_position && !request.renames.empty(),
         "--by-position takes the table's names, so it cannot go with --rename");
  Refuse(request.cluster.empty() && request.task_bytes > 0, "--task-size needs --cluster");
  Refuse(!request.time_column.empty() && !request.HasTimeRange(),
         "--time-column needs --since or --until");
  Refuse(request.all_partitions && request.mode != Mode::kOverwrite,
         "--all-partitions needs --mode overwrite");
  Refuse(request.all_partitions && (request.HasTimeRange() || !request.partition.empty() ||
                                    !request.replace_where.empty()),
         "--all-partitions cannot go with --replace-where, --partition, --since or --until, which "
         "limit what is replaced");
  [[maybe_unused]] const TimeRange throws_if_wrong(request);
  if (!request.output_date_pattern.empty()) [[maybe_unused]]
    const DatePattern pattern(request.output_date_pattern);
}

}  // namespace

ExportRequest Completed(ExportRequest request) {
  if (request.now == 0) request.now = std::chrono::system_clock::to_time_t(CurrentTime());
  if (const uint64_t digits = CountSetting("decimal.precision", 0, 1);
      digits > 0 && !request.decimal_precision)
    request.decimal_precision = digits;
  if (request.changes && !request.mode_is_given) request.mode = Mode::kUpsert;
  CheckRequest(request);
  return request;
}

}  // namespace wharf
