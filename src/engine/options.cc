#include "engine/options.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/secrets.h"
#include "base/strings.h"
#include "engine/option_values.h"

namespace wharf {
namespace {

using enum Option::Arity;
using Request = ExportRequest;
using Value = const std::string&;

constexpr auto kModeNames =
    std::to_array<std::string_view>({"append", "overwrite", "recreate", "upsert", "update"});
constexpr auto kPolicyNames = std::to_array<std::string_view>({"abort", "drop", "null"});
constexpr auto kProfileNames = std::to_array<std::string_view>({"native", "text", "external"});

constexpr auto kRetentionNames = std::to_array<std::string_view>({"none", "fifo"});
constexpr auto kMethodNames = std::to_array<std::string_view>({"sequential", "bulk"});
constexpr auto kAssumptionNames = std::to_array<std::string_view>({"arrived", "lost"});

/// Parses into the member of the request that the chain of `kMembers` leads to.
template <auto... kMembers>
bool Into(Request& request, Value value) {
  return ParseValue(value, (request.*....*kMembers));
}

template <auto kMember>
constexpr auto kIntoRead = Into<&Request::read, kMember>;
template <auto kMember>
constexpr auto kIntoWrite = Into<&Request::write, kMember>;

constexpr auto kTargetOptions = std::to_array<Option>({
    {"table", kOne, "NAME", "Target table, or schema.table. Default: the source's base name.",
     Into<&Request::table>},
    {"mode", kOne, "append|overwrite|recreate|upsert|update",
     "Add rows (default), replace the rows, replace the table, update rows by key and insert the "
     "rest, or only update. Replacing a file takes overwrite.",
     [](Request& request, Value value) {
       request.mode_is_given = true;
       return ParseChoice(value, kModeNames, request.mode);
     }},
    {"no-create", kFlag, "", "Fail if the target does not exist.", Into<&Request::no_create>},
    {"call", kOne, "PROCEDURE", "In place of a table: call this stored procedure for each row.",
     Into<&Request::call>},
    {"by-position", kFlag, "",
     "Match columns by their order, not their names. --columns then names the table's.",
     Into<&Request::by_position>},
    {"all-columns", kFlag, "",
     "Fail unless the source fills every column of the table, or every one of --columns.",
     Into<&Request::all_columns>},
    {"ignore-extra-columns", kFlag, "", "Leave out source columns that the table lacks.",
     Into<&Request::ignore_extra_columns>},
    {"add-columns", kFlag, "", "Add source columns that the table lacks.",
     Into<&Request::add_columns>},
    {"replace-where", kOne, "SQL",
     "Limit what overwrite and --delete-missing remove. A source row outside it is invalid.",
     Into<&Request::replace_where>},
    {"online", kFlag, "", "Never make readers wait, at some cost in speed.",
     Into<&Request::online>},
    {"verify", kFlag, "", "Read the rows back before committing, and compare them with those sent.",
     Into<&Request::verify>},
    {"password-file", kOne, "FILE", "Read the target's password from this file.",
     Into<&Request::password_file>},
    {"lock-timeout", kOne, "DURATION", "Give up waiting for a lock after this long. Default: 30s.",
     Into<&Request::lock_timeout>},
});

constexpr auto kDatabaseOptions = std::to_array<Option>({
    {"source-table", kOne, "NAME", "The table or view to read, or schema.table.",
     Into<&Request::source_table>},
    {"query", kOne, "SQL", "A query to read, in the SQL of the source.", Into<&Request::query>},
    {"source-password-file", kOne, "FILE", "Read the source's password from this file.",
     Into<&Request::source_password_file>},
});

constexpr auto kManyTablesOptions = std::to_array<Option>({
    {"tables", kRepeated, "GLOB",
     "Export each table that matches, as in '*' or 'sales.order*', from one snapshot.",
     [](Request& request, Value value) { return ParseNames(value, request.tables); }},
    {"exclude", kRepeated, "GLOB", "Leave these tables out.",
     [](Request& request, Value value) { return ParseNames(value, request.exclude); }},
});

constexpr auto kIncrementOptions = std::to_array<Option>({
    {"track", kOne, "COLUMN",
     "Take only rows past the position that the last run reached in this number or date.",
     Into<&Request::track>},
    {"lookback", kOne, "N|DURATION",
     "With upsert: read that far behind the position again, for late rows.",
     Into<&Request::lookback>},
    {"start-at", kOne, "VALUE", "The least value that a first run takes.",
     Into<&Request::start_at>},
    {"changes", kFlag, "", "Upsert only the rows that differ from what the last run sent.",
     Into<&Request::changes>},
    {"when", kOne, "EXPR", "Hold rows back until this is true of them, as in '#at <= NOW()-2h'.",
     Into<&Request::when>},
    {"reset", kFlag, "", "Forget the position, and export everything.", Into<&Request::reset>},
});

constexpr auto kPositionOptions = std::to_array<Option>({
    {"name", kOne, "NAME",
     "The name of the position. Default: made from both ends, the filters and the column.",
     Into<&Request::position_name>},
    {"state-table", kOne, "NAME", "Where a database keeps positions. Default: _wharf_state.",
     Into<&Request::state_table>},
    {"state", kOne, "FOLDER",
     "Where the positions of Tableau, Power BI and MapR-DB are kept. Default: under WHARF_HOME.",
     Into<&Request::state>},
});

constexpr auto kKeyOptions = std::to_array<Option>({
    {"key", kRepeated, "A,B",
     "The columns that match rows. Default: the primary key. A new table gets it as that.",
     [](Request& request, Value value) { return ParseNames(value, request.key); }},
    {"order-by", kOne, "COLUMN",
     "Of the rows with one key, the highest here wins. Default: the last.",
     Into<&Request::order_by>},
    {"delete-flag", kOne, "COLUMN", "A row where this is true deletes its key. It is not exported.",
     Into<&Request::delete_flag>},
    {"delete-missing", kFlag, "", "With upsert: delete the rows whose key the source lacks.",
     Into<&Request::delete_missing>},
    {"max-removed", kOne, "N|N%",
     "Abort if that would delete more than this count or share of the rows.",
     Into<&Request::max_removed>},
});

constexpr auto kColumnOptions = std::to_array<Option>({
    {"columns", kRepeated, "A,B", "Take only these columns, in this order.",
     [](Request& request, Value value) { return ParseNames(value, request.columns); }},
    {"rename", kRepeated, "OLD=NEW", "Give a column another name.", Into<&Request::renames>},
    {"type", kRepeated, "COLUMN=TYPE",
     "Set a field type: string, integer, big_integer, float, decimal(p,s), big_decimal, boolean, "
     "date, time, timestamp, timestamptz, uuid, json or binary.",
     Into<&Request::types>},
    {"required", kRepeated, "A,B", "Make an empty value in these columns invalid.",
     [](Request& request, Value value) { return ParseNames(value, request.required); }},
});

constexpr auto kFilterOptions = std::to_array<Option>({
    {"partition", kOne, "KEY=VALUE/...",
     "Read only these key=value folders, or this partition of a Hive table.",
     [](Request& request, Value value) { return ParsePartition(value, request.partition); }},
    {"no-subfolders", kFlag, "", "Read only the files that lie directly in a folder.",
     Into<&Request::no_subfolders>},
    {"where", kOne, "SQL", "Take only the rows for which this holds.", Into<&Request::where>},
    {"since", kOne, "TIME", "Take rows from this time on: 2025-03-01, or TODAY()-7d or NOW()-2h.",
     Into<&Request::since>},
    {"until", kOne, "TIME", "Take rows before this time.", Into<&Request::until>},
    {"time-column", kOne, "COLUMN",
     "The column of those two. Default: the one partition key that holds dates.",
     Into<&Request::time_column>},
});

constexpr auto kInvalidRowOptions = std::to_array<Option>({
    {"on-invalid", kOne, "abort|drop|null",
     "Stop with the target untouched (default), drop the row, or keep it with that field NULL.",
     [](Request& request, Value value) {
       return ParseChoice(value, kPolicyNames, request.on_invalid);
     }},
    {"rejects", kOne, "FILE",
     "Write invalid rows here, as JSON Lines. Default: a file that the summary names.",
     Into<&Request::rejects>},
    {"max-rejects", kOne, "N|N%", "Abort past this count or percentage of invalid rows.",
     Into<&Request::max_rejects>},
    {"error-column", kOne, "NAME", "With --on-invalid null: a text column for the reasons.",
     Into<&Request::error_column>},
    {"round", kFlag, "", "Round to the target's scale or time precision, half away from zero.",
     Into<&Request::round>},
});

constexpr auto kReadOptions = std::to_array<Option>({
    {"format", kOne, "NAME",
     "csv, tsv, hive, sqoop, json, jsonl, xml, kv, parquet, orc, avro, arrow or xlsx. Default: "
     "what each file's content and name show.",
     kIntoRead<&ReadOptions::format>},
    {"delimiter", kOne, "CHARACTER",
     "Default: the comma, semicolon, tab or bar that fits. Also tab, \\t or \\x01.",
     kIntoRead<&ReadOptions::delimiter>},
    {"quote", kOne, "CHARACTER|none", "Default: the double quote.",
     [](Request& request, Value value) {
       request.read.quote.reset();
       return value == "none" || value.empty() || ParseValue(value, request.read.quote);
     }},
    {"escape", kOne, "CHARACTER", "What makes the next character plain text, such as a backslash.",
     kIntoRead<&ReadOptions::escape>},
    {"item-separator", kOne, "CHARACTER",
     "In Hive text: between the items of a collection. Default: \\x02.",
     kIntoRead<&ReadOptions::item_separator>},
    {"key-separator", kOne, "CHARACTER",
     "Between a key and its value. Default: = in key/value lines, \\x03 in Hive text.",
     kIntoRead<&ReadOptions::key_separator>},
    {"no-header", kFlag, "", "The first line is a row. Columns then match a table by position.",
     kIntoRead<&ReadOptions::no_header>},
    {"skip-lines", kOne, "N", "Lines above the header. Default: those that look like a title.",
     kIntoRead<&ReadOptions::skip_lines>},
    {"skip-footer", kOne, "N", "Lines below the last row.", kIntoRead<&ReadOptions::skip_footer>},
    {"keep-blank-rows", kFlag, "", "Read a row of nothing but separators as NULLs.",
     kIntoRead<&ReadOptions::keep_blank_rows>},
    {"trim", kFlag, "", "Drop spaces around fields that are not quoted.",
     kIntoRead<&ReadOptions::trim>},
    {"null", kRepeated, "TEXT", "A text that stands for NULL, as an empty field does.",
     kIntoRead<&ReadOptions::null_markers>},
    {"null-string", kOne, "TEXT", "In Sqoop's text: NULL in a text column. Default: null.",
     kIntoRead<&ReadOptions::null_string>},
    {"null-non-string", kOne, "TEXT", "In Sqoop's text: NULL in any other column. Default: null.",
     kIntoRead<&ReadOptions::null_non_string>},
    {"encoding", kOne, "NAME", "Default: UTF-8, or what a byte-order mark says.",
     kIntoRead<&ReadOptions::encoding>},
    {"decimal-mark", kOne, ".|,", "Default: what the numbers show.",
     [](Request& request, Value value) {
       return (value == "." || value == ",") && ParseValue(value, request.decimal_mark);
     }},
    {"thousands", kOne, "CHARACTER",
     "What groups digits. Default: the point or comma that is not the decimal mark.",
     Into<&Request::thousands>},
    {"currency", kRepeated, "TEXT", "A sign or code to pass over before or after a number.",
     Into<&Request::currencies>},
    {"decimal-precision", kOne, "N",
     "Round decimals to this many significant digits. Default: the setting decimal.precision.",
     [](Request& request, Value value) {
       return ParseValue(value, request.decimal_precision) && request.decimal_precision > 0;
     }},
    {"input-date-pattern", kRepeated, "[COLUMN=]PATTERN",
     "How dates are spelled, in Java's letters, such as dd/MM/yyyy.",
     Into<&Request::date_patterns>},
    {"time-zone", kOne, "ZONE", "The zone that joins local times and instants. Default: UTC.",
     Into<&Request::time_zone>},
    {"sheet", kOne, "NAME|N", "The sheet of an xlsx file. Default: the first.",
     kIntoRead<&ReadOptions::sheet>},
    {"record-path", kOne, "A/B",
     "Where the records of XML or JSON are. Default: the root's children.",
     kIntoRead<&ReadOptions::record_path>},
    {"binary-as-string", kFlag, "", "Read unannotated bytes as text.",
     kIntoRead<&ReadOptions::binary_as_string>},
});

constexpr auto kWriteOptions = std::to_array<Option>({
    {"to-format", kOne, "NAME",
     "csv, tsv, hive, json, jsonl, parquet, orc, avro, arrow, arrows or xlsx. Default: what the "
     "target's "
     "name shows; csv for standard output, parquet for a folder. A new Hive table takes text "
     "(default), orc, parquet or avro, and Tableau hyper (default) or tdsx.",
     kIntoWrite<&WriteOptions::format>},
    {"to-delimiter", kOne, "CHARACTER", "Default: a comma, or a tab for tsv.",
     kIntoWrite<&WriteOptions::delimiter>},
    {"compression", kOne, "NAME",
     "For text: gzip, zstd, bzip2, zip or none; by default what the name shows. Parquet, ORC, Avro "
     "and Arrow take their own codecs, such as snappy or zstd.",
     kIntoWrite<&WriteOptions::compression>},
    {"to-escape", kOne, "CHARACTER", "In Hive text: what escapes separators and line breaks.",
     kIntoWrite<&WriteOptions::escape>},
    {"to-no-header", kFlag, "", "Write no line of column names.",
     kIntoWrite<&WriteOptions::no_header>},
    {"date-pattern", kOne, "PATTERN", "Write dates as text, in Java's letters, such as dd.MM.yyyy.",
     Into<&Request::output_date_pattern>},
    {"type-profile", kOne, "native|text|external",
     "The types of new columns: the exact ones (default), dates and decimals as text, or dates as "
     "epoch milliseconds.",
     [](Request& request, Value value) {
       const bool known = ParseChoice(value, kProfileNames, request.type_profile);
       request.read.nested_as_json = request.type_profile == TypeProfile::kText;
       return known;
     }},
    {"spreadsheet-safe", kFlag, "",
     "Put an apostrophe before text that a spreadsheet would run as a formula.",
     kIntoWrite<&WriteOptions::spreadsheet_safe>},
    {"partition-by", kRepeated, "A,B", "Write a key=value folder for each value of these columns.",
     [](Request& request, Value value) { return ParseNames(value, request.partition_by); }},
    {"all-partitions", kFlag, "",
     "With overwrite: replace every partition, not only those written.",
     Into<&Request::all_partitions>},
    {"location", kOne, "FOLDER", "Make a new Hive table external, with its files here.",
     Into<&Request::location>},
    {"staging", kOne, "FOLDER",
     "Where files wait on their way to a Hive table. Default: the folder of its database. For "
     "MapR-DB on a cluster: a folder that all machines share.",
     Into<&Request::staging>},
});

constexpr auto kServiceOptions = std::to_array<Option>({
    {"owner", kOne, "USER", "Tableau: who owns the data source.", Into<&Request::owner>},
    {"chunk-size", kOne, "SIZE",
     "Tableau: the most bytes in one request, up to 64MiB. Default: 50MiB.",
     [](Request& request, Value value) {
       request.chunk_bytes = ParseBytes(value).value_or(0);
       return request.chunk_bytes > 0 && request.chunk_bytes <= 64 * kMiB;
     }},
    {"retention", kOne, "none|fifo",
     "Power BI: a new dataset's tables keep up to 5,000,000 rows (default), or the newest 200,000.",
     [](Request& request, Value value) {
       return ParseChoice(value, kRetentionNames, request.retention.emplace());
     }},
    {"method", kOne, "sequential|bulk",
     "MapR-DB: send in source order (default), or sorted by _id.",
     [](Request& request, Value value) {
       return ParseChoice(value, kMethodNames, request.send_method);
     }},
    {"assume", kOne, "arrived|lost", "After a reply was lost: what became of those rows.",
     [](Request& request, Value value) {
       return ParseChoice(value, kAssumptionNames, request.assume.emplace());
     }},
});

constexpr auto kRunOptions = std::to_array<Option>({
    {"dry-run", kFlag, "", "Print the plan and the counts that a run would give. Change nothing.",
     Into<&Request::dry_run>},
    {"retry", kOne, "N", "Try again this often after a passing fault, such as a lost connection.",
     [](Request& request, Value value) {
       request.retries = ParseCount(value).value_or(0);
       return ParseCount(value).has_value();
     }},
    {"retry-delay", kOne, "DURATION", "The wait before each retry. Default: 5s.",
     Into<&Request::retry_delay>},
    {"timeout", kOne, "DURATION", "Roll back if the run, with its retries, takes longer.",
     Into<&Request::timeout>},
});

constexpr auto kClusterOptions = std::to_array<Option>({
    {"cluster", kOne, "LABEL|URL",
     "Read and stage on a Spark cluster: a label of the settings file, or a master's URL.",
     Into<&Request::cluster>},
    {"task-size", kOne, "SIZE", "How much of the source one task reads. Default: up to 128MiB.",
     [](Request& request, Value value) {
       request.task_bytes = ParseBytes(value).value_or(0);
       return request.task_bytes > 0;
     }},
    {"connections", kOne, "N", "The most tasks that write to a database at once. Default: 16.",
     [](Request& request, Value value) {
       request.connections = ParseCount(value).value_or(0);
       return request.connections > 0;
     }},
});

constexpr auto kResourceOptions = std::to_array<Option>({
    {"threads", kOne, "N", "Threads that read and convert. Default: one for each core.",
     [](Request& request, Value value) {
       request.threads = ParseCount(value).value_or(0);
       return request.threads >= 1 && request.threads <= 1024;
     }},
    {"memory", kOne, "SIZE", "Memory for buffers, at least 1MiB. Default: 512MiB.",
     [](Request& request, Value value) {
       request.memory = ParseBytes(value).value_or(0);
       return request.memory >= kMiB;
     }},
});

constexpr auto kGroups = std::to_array<OptionGroup>({
    {"Database source", true, kDatabaseOptions},
    {"Database source", false, kManyTablesOptions},
    {"Target", false, kTargetOptions},
    {"Keys", false, kKeyOptions},
    {"Columns", true, kColumnOptions},
    {"Rows", true, kFilterOptions},
    {"Incremental", false, kIncrementOptions},
    {"Incremental", false, kPositionOptions},
    {"Invalid rows", false, kInvalidRowOptions},
    {"How to read", true, kReadOptions},
    {"How to write", false, kWriteOptions},
    {"Services", false, kServiceOptions},
    {"Running", false, kRunOptions},
    {"Running", true, kResourceOptions},
    {"On a cluster", false, kClusterOptions},
});

}  // namespace

void Option::Apply(ExportRequest& request, const std::string& value) const {
  if (!parse(request, value)) {
    throw Error(Code::kUsage, "--{} takes {}, not {}", name,
                arity == kFlag ? "true or false" : placeholder, Quoted(MaskSecrets(value)))
        .Hint(fmt::format("--{}: {}", name, help));
  }
  request.given.emplace_back(name, value);
}

const Option* FindOption(std::string_view name) {
  for (const OptionGroup& group : kGroups) {
    const auto found = std::ranges::find(group.options, name, &Option::name);
    if (found != group.options.end()) return &*found;
  }
  return nullptr;
}

std::span<const OptionGroup> OptionGroups() { return kGroups; }

std::string_view ModeName(Mode mode) { return kModeNames[static_cast<size_t>(mode)]; }

}  // namespace wharf
