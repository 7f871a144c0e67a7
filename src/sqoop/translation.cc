#include "sqoop/translation.h"

#include <algorithm>

#include "base/error.h"
#include "base/settings.h"
#include "base/strings.h"
#include "connectors/sql/table.h"

namespace wharf::sqoop {
namespace {

std::string Spelled(char character) {
  return character > ' ' && character < 127 ? std::string(1, character)
                                            : fmt::format("\\x{:02x}", character);
}

/// The quotes that people put around a name, for Sqoop to paste into SQL, are not part of it.
std::string BareName(std::string_view name) { return WithoutOuterQuotes(Trim(name), "\"`"); }

/// As options of `wharf export` write a name.
std::string Written(const std::string& name) {
  return name.find_first_of("\".,()<>=") == std::string::npos ? name : Enclose(name, '"');
}

class Translator {
 public:
  explicit Translator(const Arguments& arguments) : arguments_(arguments) {}

  Translation Run() {
    translation_.notes = arguments_.notes;
    RequireOneOf("table", "call");
    RequireOneOf("export-dir", "hcatalog-table");
    ChooseTarget();
    ChooseMode();
    arguments_.Has("export-dir") ? ReadFolder() : ReadHiveTable();
    translation_.options.append_range(arguments_.own_options);
    return std::move(translation_);
  }

 private:
  void Set(std::string name, std::string value = "true") {
    translation_.options.emplace_back(std::move(name), std::move(value));
  }
  void Note(std::string text) { translation_.notes.push_back(std::move(text)); }

  void RequireOneOf(const std::string& a, const std::string& b) const {
    if (arguments_.Get(a).empty() == arguments_.Get(b).empty() ||
        arguments_.Has(a) == arguments_.Has(b))
      throw Error(Code::kUsage, "exactly one of --{} and --{} is needed", a, b);
  }
  void RefuseTogether(const std::string& a, const std::string& b) const {
    if (arguments_.Has(a) && arguments_.Has(b))
      throw Error(Code::kUsage, "--{} cannot go with --{}", a, b);
  }

  void SetNames(const std::string& option, const std::string& flag) {
    std::vector<std::string> names;
    for (const std::string& name : Split(arguments_.Get(flag), ',')) {
      if (BareName(name).empty()) throw Error(Code::kUsage, "--{} has an empty name", flag);
      names.push_back(Written(BareName(name)));
    }
    Set(option, Join(names, ","));
  }

  void ChooseTarget() {
    const std::string kind = arguments_.Has("call") ? "call" : "table";
    const std::string name = arguments_.Get(kind);
    const std::optional<std::string> schema = arguments_.Find("schema");
    Set(kind, schema ? Written(BareName(*schema)) + "." + Written(BareName(name))
                     : ReplaceAll(name, "`", "\""));
    if (kind == "table") Set("no-create");
    Set("all-columns");
    if (arguments_.Has("columns")) SetNames("columns", "columns");
    RefuseTogether("call", "validate");
    if (arguments_.Has("validate")) Set("verify");
    if (arguments_.Has("clear-staging-table") && !arguments_.Has("staging-table"))
      throw Error(Code::kUsage, "--clear-staging-table needs --staging-table");
    if (arguments_.Has("staging-table"))
      Note("the --staging-table is left as it is; every export is all or nothing without one");
  }

  void ChooseMode() {
    const std::string mode = arguments_.Find("update-mode").value_or("updateonly");
    if (mode != "updateonly" && mode != "allowinsert")
      throw Error(Code::kUsage, "--update-mode takes updateonly or allowinsert, not {}",
                  Quoted(mode));
    RefuseTogether("call", "update-key");
    if (arguments_.Has("update-key")) {
      Set("mode", mode == "updateonly" ? "update" : "upsert");
      SetNames("key", "update-key");
    } else if (arguments_.Has("update-mode")) {
      Note("no effect: --update-mode; without --update-key, rows are appended");
    }
  }

  /// The first of these flags that names a character.
  std::optional<char> Delimiter(std::initializer_list<const char*> flags) const {
    for (const std::string flag : flags) {
      const std::optional<std::string> text = arguments_.Find(flag);
      if (const std::optional<char> found =
              text ? ParseDelimiter("--" + flag, *text) : std::nullopt)
        return found;
    }
    return std::nullopt;
  }

  std::optional<char> FieldDelimiter() const {
    return Delimiter({"input-fields-terminated-by", "fields-terminated-by"});
  }
  std::optional<char> Escape() const { return Delimiter({"input-escaped-by", "escaped-by"}); }

  void ReadFolder() {
    for (const auto& [flag, value] : arguments_.flags) {
      if (flag.starts_with("hcatalog-") || flag.starts_with("hive-"))
        RefuseTogether(flag, "export-dir");
    }
    const char line_end =
        Delimiter({"input-lines-terminated-by", "lines-terminated-by"}).value_or('\n');
    if (line_end != '\n' && line_end != '\r')
      throw Error(Code::kUsage,
                  "--input-lines-terminated-by cannot be honoured: a row ends with its line");
    std::optional<char> quote = Delimiter({"input-enclosed-by", "input-optionally-enclosed-by",
                                           "enclosed-by", "optionally-enclosed-by"});
    std::optional<char> escape = Escape();
    if (arguments_.Has("mysql-delimiters")) {
      quote = quote.value_or('\'');
      escape = escape.value_or('\\');
    }
    translation_.source = arguments_.Get("export-dir");
    Set("no-subfolders");
    Set("format", "sqoop");
    Set("delimiter", Spelled(FieldDelimiter().value_or(',')));
    Set("quote", quote ? Spelled(*quote) : "none");
    // A quote that escapes itself is a doubled one.
    if (escape && escape != quote) Set("escape", Spelled(*escape));
    Set("decimal-mark", ".");
    for (const std::string marker : {"null-string", "null-non-string"}) {
      if (const std::optional<std::string> text = arguments_.Find("input-" + marker))
        Set(marker, UnescapeJava(*text));
    }
  }

  void ChoosePartition() {
    const auto list = [&](const std::string& flag, const std::string& single) {
      RefuseTogether(flag, single);
      if (arguments_.Has(single)) return std::vector{arguments_.Get(single)};
      return arguments_.Has(flag) ? Split(arguments_.Get(flag), ',') : std::vector<std::string>();
    };
    const std::vector<std::string> keys = list("hcatalog-partition-keys", "hive-partition-key");
    const std::vector<std::string> values =
        list("hcatalog-partition-values", "hive-partition-value");
    if (keys.size() != values.size())
      throw Error(Code::kUsage,
                  "--hcatalog-partition-keys and --hcatalog-partition-values must name as many");
    std::vector<std::string> folders;
    folders.reserve(keys.size());
    for (size_t i = 0; i < keys.size(); ++i)
      folders.push_back(PercentEncode(Trim(keys[i]), "-._") + "=" +
                        PercentEncode(Trim(values[i]), "-._"));
    if (!folders.empty()) Set("partition", Join(folders, "/"));
  }

  void ReadHiveTable() {
    TableName table = TableName::Parse(ReplaceAll(arguments_.Get("hcatalog-table"), "`", "\""));
    if (table.schema.empty())
      table.schema = arguments_.Find("hcatalog-database").value_or("default");
    ChoosePartition();
    if (const std::optional<std::string> connection = Setting("hive.connection")) {
      const bool is_name = !connection->contains("://") && !connection->starts_with("${");
      translation_.source = (is_name && !connection->starts_with('@') ? "@" : "") + *connection;
      Set("source-table", Written(table.schema) + "." + Written(table.name));
      Set("ignore-extra-columns");
      return NoteTextFlags({});
    }
    const std::optional<std::string> warehouse = Setting("hive.warehouse");
    if (!warehouse) {
      throw Error(Code::kUsage, "no Hive is configured")
          .Hint("set hive.connection or hive.warehouse in wharf.toml");
    }
    ReadWarehouse(*warehouse, table);
  }

  void ReadWarehouse(const std::string& warehouse, const TableName& table) {
    const auto is_plain = [](char c) { return IsLetter(c) || IsDigit(c) || c == '_'; };
    if (!std::ranges::all_of(table.schema + table.name, is_plain))
      throw Error(Code::kUsage, "{} cannot be the name of a Hive table", Quoted(table.Text()));
    const std::string schema = LowerAscii(table.schema);
    translation_.source =
        fmt::format("{}{}{}{}", warehouse, warehouse.ends_with('/') ? "" : "/",
                    schema == "default" ? "" : schema + ".db/", LowerAscii(table.name));
    Set("format", "hive");
    if (const std::optional<char> delimiter = FieldDelimiter())
      Set("delimiter", Spelled(*delimiter));
    if (const std::optional<char> escape = Escape()) Set("escape", Spelled(*escape));
    if (const std::optional<std::string> marker = arguments_.Find("input-null-string"))
      Set("null", UnescapeJava(*marker));
    NoteTextFlags({"fields-terminated-by", "escaped-by", "null-string"});
  }

  void NoteTextFlags(std::initializer_list<std::string_view> honoured) {
    std::vector<std::string> idle;
    for (const auto& [flag, value] : arguments_.flags) {
      const bool is_of_text =
          flag.ends_with("-by") || flag.starts_with("input-") || flag == "mysql-delimiters";
      if (is_of_text && !std::ranges::contains(honoured, ReplaceAll(flag, "input-", "")))
        idle.push_back("--" + flag);
    }
    if (!idle.empty())
      Note(fmt::format("no effect: {}; the table is read by Hive's rules", Join(idle, ", ")));
  }

  const Arguments& arguments_;
  Translation translation_;
};

}  // namespace

Translation Translate(const Arguments& arguments) { return Translator(arguments).Run(); }

}  // namespace wharf::sqoop
