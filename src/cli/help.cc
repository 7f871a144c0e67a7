#include "cli/help.h"

#include <fmt/format.h>

#include <algorithm>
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

std::string GroupsHelp(bool source_only) {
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

std::string OptionsHelp(std::span<const VerbOption> options) {
  std::string text;
  for (const VerbOption& option : options)
    text += OptionHelp(option.name, ReplaceAll(option.placeholder, "...", ""), option.help);
  return text;
}

constexpr auto kExportExtras = std::to_array<VerbOption>(
    {{"json", "", "Print the report on standard output as one JSON object."}});

constexpr auto kInspectExtras = std::to_array<VerbOption>(
    {{"rows", "N", "How many rows to show. Default: 10."}, {"json", "", "Print one JSON object."}});

constexpr auto kStateHelp = std::to_array<VerbOption>({
    {"name", "NAME", "Only this position."},
    {"table", "NAME", "Only those of this table. Give its schema unless that is the default."},
    {"all", "", "Forget several positions."},
    {"state-table", "NAME", "Where a database keeps them. Default: _wharf_state."},
    {"state", "FOLDER", "Where those of a service are kept. Default: under WHARF_HOME."},
    {"password-file", "FILE", "Read the password from this file."},
    {"lock-timeout", "DURATION", "Give up waiting for a lock after this long. Default: 30s."},
    {"json", "", "Print one JSON object."},
});

std::vector<VerbOption> RequestOptions(bool source_only, std::span<const VerbOption> extras) {
  std::vector<VerbOption> options;
  for (const OptionGroup& group : OptionGroups()) {
    if (source_only && !group.concerns_source) continue;
    for (const Option& option : group.options)
      options.push_back({option.name, option.placeholder, option.help});
  }
  options.append_range(extras);
  return options;
}

/// Those that its help names, which leaves out the ones without effect.
std::vector<VerbOption> SqoopOptions() {
  static const std::string kHelp = SqoopHelp();
  std::vector<VerbOption> options;
  for (size_t at = 0; (at = kHelp.find("--", at)) != std::string::npos; at += 2) {
    const std::string_view rest = std::string_view(kHelp).substr(at + 2);
    const std::string_view name = rest.substr(0, rest.find_first_of(" ,\n"));
    if (!name.empty() && !std::ranges::contains(options, name, &VerbOption::name))
      options.push_back({.name = name});
  }
  return options;
}

}  // namespace

std::vector<Verb> BasicVerbs() {
  return {
      {"export", "SOURCE TARGET [options]", "deliver rows into a table or a file",
       RequestOptions(false, kExportExtras)},
      {"inspect", "SOURCE [options]", "show columns, field types, row count and first rows",
       RequestOptions(true, kInspectExtras)},
      {"state",
       "[reset] TARGET [options]",
       "show or forget the positions of incremental exports",
       {kStateHelp.begin(), kStateHelp.end()}},
      {"sqoop export", "FLAGS", "the same as export, with the flags of Sqoop", SqoopOptions()},
      {"install hyper", "", "fetch the engine that writes Tableau's extracts"},
      {"completion", "bash|zsh|fish", "print the script that completes commands in a shell"},
  };
}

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
  return fmt::format(
      "{}\n\nUsage:\n  wharf {}{}{}{}\n{}", verb.help, verb.name, verb.places.empty() ? "" : " ",
      verb.places, verb.options.empty() ? "" : " [options]\n\nOptions:", OptionsHelp(verb.options));
}

std::string MainHelp(std::span<const Verb> verbs) {
  std::string text = "Wharf exports table data: exactly, all or nothing, and fast.\n\nUsage:\n";
  for (const Verb& verb : BasicVerbs())
    text +=
        fmt::format("  wharf {:32} {}\n", fmt::format("{} {}", verb.name, verb.places), verb.help);
  return text + R"(  wharf COMMAND --help                   list a command's options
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
)" + GroupsHelp(false) +
         OptionsHelp(kExportExtras) + R"(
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
)" + GroupsHelp(true) +
         OptionsHelp(kInspectExtras);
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
)" + OptionsHelp(kStateHelp);
}

}  // namespace wharf::cli
