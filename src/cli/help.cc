#include "cli/help.h"

#include <fmt/format.h>

#include <utility>

#include "base/strings.h"
#include "engine/options.h"

namespace wharf::cli {
namespace {

constexpr size_t kHelpColumn = 30;
constexpr size_t kWidth = 100;

std::string OptionHelp(std::string_view name, std::string_view placeholder, std::string_view help) {
  std::string text;
  std::string line = fmt::format("  --{} {}", name, placeholder);
  const auto end_line = [&] {
    text += std::string(line.substr(0, line.find_last_not_of(' ') + 1)) + "\n";
    line.clear();
  };
  if (line.size() >= kHelpColumn) end_line();
  for (const std::string& word : Split(help, ' ')) {
    if (line.size() + word.size() >= kWidth) end_line();
    line = fmt::format("{:{}} {}", line, kHelpColumn, word);
  }
  end_line();
  return text;
}

std::string OptionsHelp(bool source_only) {
  std::string text;
  std::string_view title;
  for (const OptionGroup& group : OptionGroups()) {
    if (source_only && !group.concerns_source) continue;
    if (std::exchange(title, group.title) != group.title) text += fmt::format("\n{}:\n", title);
    for (const Option& option : group.options)
      text += OptionHelp(option.name, option.placeholder, option.help);
  }
  return text;
}

}  // namespace

std::string VerbsHelp(std::span<const Verb> verbs) {
  std::string text;
  for (const Verb& verb : verbs) {
    if (!verb.help.empty())
      text += fmt::format("  wharf {:25} {}\n", fmt::format("{} {}", verb.name, verb.places),
                          verb.help);
  }
  return text;
}

std::string VerbHelp(const Verb& verb) {
  std::string text = fmt::format("{}\n\nUsage:\n  wharf {}{}{}{}\n", verb.help, verb.name,
                                 verb.places.empty() ? "" : " ", verb.places,
                                 verb.options.empty() ? "" : " [options]\n\nOptions:");
  for (const VerbOption& option : verb.options)
    text += OptionHelp(option.name, ReplaceAll(option.placeholder, "...", ""), option.help);
  return text;
}

std::string MainHelp(std::span<const Verb> verbs) {
  return R"(Wharf exports table data: exactly, all or nothing, and fast.

Usage:
  wharf export SOURCE TARGET [options]   deliver rows into a table or a file
  wharf inspect SOURCE [options]         show columns, field types, row count and first rows
  wharf state [reset] TARGET [options]   show or forget the positions of incremental exports
  wharf sqoop export FLAGS               the same as export, with the flags of Sqoop
  wharf install hyper                    fetch the engine that writes Tableau's extracts
  wharf COMMAND --help                   list a command's options
  wharf --version

Saved jobs and the server:
)" + VerbsHelp(verbs) +
         R"(
Examples:
  wharf export orders.csv orders.db
  wharf export lake/orders/ postgresql://app@db/shop --table orders --mode overwrite
  wharf inspect orders.csv
)";
}

std::string ExportHelp() {
  return R"(Delivers the rows of SOURCE into TARGET. If anything fails, the target stays as it was.

Usage:
  wharf export SOURCE TARGET [options]

  SOURCE   a file, a quoted glob, a folder, an s3://, gs://, abfs:// or hdfs:// URL,
           - for standard input, a database with --source-table, --query or --tables,
           a saved @connection/path, or sheet:/folder/workbook/sheet
  TARGET   postgresql://user@host/database, mysql://..., oracle://... or odbc:SETTINGS,
           a SQLite file (.db, .sqlite, .sqlite3), a file such as a.csv.gz or a.parquet,
           a folder/, an object store's URL, - for standard output, hive2://host/database,
           a .hyper or .tdsx file, tableau://..., powerbi://..., maprdb://..., or a saved
           @connection/path

Examples:
  wharf export orders.csv orders.db
  wharf export orders.csv orders.parquet --type total='decimal(12,2)'
  wharf export 'logs/*.csv' postgresql://app@db/shop --table logs --on-invalid drop
  wharf export lake/orders/ 'postgresql://app:${env:DB_PASSWORD}@db/shop' --mode overwrite --dry-run
  wharf export changes.csv mysql://app@db/shop --table orders --mode upsert --key id
  wharf export events.jsonl.gz s3://lake/events/ --partition-by day
  wharf export mysql://ro@db/shop --source-table orders lake/orders/ --track id
  wharf export postgresql://ro@db/shop shop.db --tables '*' --changes --delete-missing
  make-report | wharf export - shop.db --table orders
)" + OptionsHelp(false) +
         OptionHelp("json", "", "Print the report on standard output as one JSON object.") + R"(
Exit status: 0 done; 1 failed, target untouched; 2 wrong usage; 3 partly delivered or unknown.
)";
}

std::string InspectHelp() {
  return R"(Shows the columns, field types, row count and first rows of SOURCE.

Usage:
  wharf inspect SOURCE [options]

Examples:
  wharf inspect orders.csv
  wharf inspect lake/orders/ --rows 3 --json
)" + OptionsHelp(true) +
         OptionHelp("rows", "N", "How many rows to show. Default: 10.") +
         OptionHelp("json", "", "Print one JSON object.");
}

std::string SqoopHelp() {
  return R"(Runs what `sqoop export` would, all or nothing, and without Java or Hadoop.

Usage:
  wharf sqoop export [-D NAME=VALUE]... FLAGS [-- --schema NAME]

Example:
  wharf sqoop export --connect jdbc:mysql://db/shop --username app --password-file db.password \
    --table orders --export-dir /data/orders --input-fields-terminated-by '\t'

Target:
  --connect URL                  jdbc:mysql, jdbc:postgresql, jdbc:oracle, odbc:SETTINGS or @connection
  --username, --password, -P, --password-file, --connection-param-file
  --table NAME | --call PROCEDURE
  --columns A,B                  The table's columns, in the order of the fields.
  --update-key A,B, --update-mode updateonly|allowinsert
  --validate                     Read the rows back before committing.

Source:
  --export-dir FOLDER | --hcatalog-table NAME
  --hcatalog-database, --hcatalog-partition-keys, --hcatalog-partition-values
  --input-fields-terminated-by, --input-enclosed-by, --input-optionally-enclosed-by,
  --input-escaped-by, --mysql-delimiters, --input-null-string, --input-null-non-string

Also:
  --options-file FILE            More arguments, one on each line.
  --print-command                Print the equivalent wharf export, and run nothing.
  --dry-run, --json, --on-invalid, --rejects, --max-rejects, --round, --time-zone, --encoding,
  --input-date-pattern, --skip-lines, --cluster
                                 As for wharf export.

Flags that only concern Java or Hadoop, such as -m, get a note. Any other is refused.
)";
}

std::string InstallHelp() {
  return R"(Puts Tableau's Hyper engine, which writes extracts, under WHARF_HOME.

Usage:
  wharf install hyper [PACKAGE]

It fetches Tableau's package with npm, unless PACKAGE is that file, and checks the engine's checksum.
)";
}

std::string StateHelp() {
  return R"(Shows the positions that incremental exports have saved in TARGET, or forgets them.

Usage:
  wharf state TARGET [options]
  wharf state reset TARGET [options]

Examples:
  wharf state postgresql://app@db/shop
  wharf state reset lake/orders/ --name nightly

Options:
)" + OptionHelp("name", "NAME", "Only this position.") +
         OptionHelp("table", "NAME",
                    "Only those of this table. Give its schema unless that is the default.") +
         OptionHelp("all", "", "Forget several positions.") +
         OptionHelp("state-table", "NAME", "Where a database keeps them. Default: _wharf_state.") +
         OptionHelp("state", "FOLDER",
                    "Where those of a service are kept. Default: under WHARF_HOME.") +
         OptionHelp("password-file", "FILE", "Read the password from this file.") +
         OptionHelp("lock-timeout", "DURATION",
                    "Give up waiting for a lock after this long. Default: 30s.") +
         OptionHelp("json", "", "Print one JSON object.");
}

}  // namespace wharf::cli
