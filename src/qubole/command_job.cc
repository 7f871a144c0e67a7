#include "qubole/command_job.h"

#include <algorithm>

#include "base/secrets.h"
#include "base/settings.h"
#include "base/shell_words.h"
#include "base/strings.h"
#include "cluster/labels.h"
#include "connectors/files/location.h"
#include "connectors/web/mail.h"
#include "engine/option_values.h"
#include "jobs/definition.h"
#include "jobs/editing.h"
#include "jobs/reach.h"
#include "qubole/conventions.h"
#include "qubole/macros.h"
#include "qubole/taps.h"
#include "sqoop/translation.h"

namespace wharf::qubole {
namespace {

void CheckLength(const std::string& text, std::string_view what) {
  constexpr int64_t kLongest = 255;
  if (std::ranges::count_if(text, [](char c) { return (c & 0xC0) != 0x80; }) > kLongest)
    throw Error(Code::kUsage, "{} can have up to {} characters", what, kLongest);
}

/// A folder's location without what only serves to reach it: credentials, settings, and the
/// spellings of S3's scheme.
std::string Folder(const std::string& location) {
  const std::string scheme = SchemeOf(location);
  if (scheme.empty()) return location;
  const SeparatedUrl own = SeparatePassword(location);
  std::string rest = own.url.substr(0, FindQuery(own.url)).substr(scheme.size() + 3);
  if (own.password) rest.erase(0, rest.find('@') + 1);
  return (scheme.starts_with("s3") ? "s3" : scheme) + "://" + rest;
}

/// By way of the connection that is nearest above it, if the caller may use one.
std::string ThroughConnection(Catalog& catalog, const Caller& caller, const std::string& location) {
  const std::string scheme = SchemeOf(location);
  const std::string wanted =
      scheme.starts_with("s3") ? "s3" + location.substr(scheme.size()) : location;
  std::string place = location;
  size_t longest = 0;
  for (const Object& connection :
       SelectObjects(catalog, "SELECT * FROM objects WHERE kind = 'connection' ORDER BY id", {})) {
    std::string start = Folder(TextOf(connection.definition, "url"));
    if (start.ends_with('/')) start.pop_back();
    if (start.size() <= longest || !IsAtOrBelow(wanted, start) ||
        !caller.May(Right::kUse, connection.path))
      continue;
    longest = start.size();
    place = "@" + connection.name() + wanted.substr(longest);
  }
  return place;
}

/// The source of a job. Throws `Code::kUsage` for a place that the server does not allow.
std::string Reached(Catalog& catalog, const Caller& caller, const std::string& location) {
  std::string place = ThroughConnection(catalog, caller, location);
  try {
    if (!place.starts_with('@'))
      RequireAllowedPath(catalog, Anchored(place, ServerBase(catalog)), AllowedFolders(catalog));
  } catch (const Error& error) {
    throw Error(Code::kUsage, "{}", error.what())
        .Hint("an admin can save a folder above it as a connection");
  }
  return place;
}

class Translator {
 public:
  Translator(const Json& command, const Json& macros) : command_(command), macros_(macros) {}

  CommandJob Run(Catalog& catalog, const Caller& caller) {
    const std::string mode = RequiredText(command_, "mode");
    if (mode != "1" && mode != "2") throw Error(Code::kUsage, "mode must be 1 or 2");
    Within("additional_options", [&] { ReadAdditionalOptions(); });
    const Object tap = TapOfCommand(catalog, caller);
    arguments_.flags["table"] = Required("db_table");
    mode == "1" ? ReadHiveTable() : ReadFolder();
    ChooseMode();

    const sqoop::Translation translation = Within(mode == "1" ? "hive_table" : "additional_options",
                                                  [&] { return sqoop::Translate(arguments_); });
    job_.notes.append_range(translation.notes);
    Json& definition = job_.definition;
    definition["source"] = Within(mode == "1" ? "hive_table" : "export_dir",
                                  [&] { return Reached(catalog, caller, translation.source); });
    definition["target"] = "@" + tap.name();
    for (const auto& [name, value] : translation.options) {
      if (name == "input-date-pattern") {
        definition[name].push_back(value);
      } else if (name != "ignore-extra-columns") {
        definition[name] = value;
      }
    }
    definition["by-position"] = true;
    Within("additional_options", [&] { CheckDefinition(ObjectKind::kJob, definition); });
    ChooseRun(caller);
    return std::move(job_);
  }

 private:
  std::string Text(const std::string& field) const {
    return Substitute(TextOf(command_, field), macros_);
  }
  std::string Required(const std::string& field) const {
    std::string text = Text(field);
    if (text.empty()) throw Error(Code::kUsage, "{} is required", field);
    return text;
  }

  /// A field must not contradict the same flag among the additional options.
  void SetFlag(const std::string& flag, const std::string& field, const std::string& value) {
    if (!value.empty() && arguments_.flags.try_emplace(flag, value).first->second != value)
      throw Error(Code::kUsage, "{} differs from --{} in additional_options", field, flag);
  }

  void NoteIdle(std::initializer_list<const char*> fields, std::string_view why) {
    for (const char* field : fields) {
      if (!Text(field).empty()) job_.notes.push_back(fmt::format("no effect: {}; {}", field, why));
    }
  }

  Object TapOfCommand(Catalog& catalog, const Caller& caller) const {
    Required("dbtap_id");
    const int64_t number = CountOf(command_, "dbtap_id", 0);
    const std::optional<Object> tap = FindTap(catalog, caller, number);
    if (!tap) throw Error(Code::kUsage, "dbtap_id: there is no data store {}", number);
    return *tap;
  }

  void ReadAdditionalOptions() {
    std::vector<std::string> words = SplitShellWords(TextOf(command_, "additional_options"));
    for (std::string& word : words) word = Substitute(word, macros_);
    arguments_ = sqoop::ParseArguments(words);
    const auto require_harmless = [](const std::string& name) {
      if (!sqoop::OnlyShapesRows(name))
        throw Error(Code::kUsage, "--{} cannot be given here", name);
    };
    for (const auto& [name, value] : arguments_.flags) require_harmless(name);
    for (const auto& [name, value] : arguments_.own_options) require_harmless(name);
    for (const auto& [name, value] : arguments_.properties) {
      if (name.starts_with("fs."))
        throw Error(Code::kUsage, "-D {} cannot be given here", name)
            .Hint("save the store as a connection");
      job_.notes.push_back(fmt::format("no effect: {}; no Hadoop job runs", name));
    }
  }

  void ReadHiveTable() {
    arguments_.flags["hcatalog-table"] = Required("hive_table");
    SetFlag("hcatalog-database", "schema", Text("schema"));
    if (const std::string partition = Text("partition_spec"); !partition.empty()) {
      if (std::vector<ColumnSetting> keys; !ParsePartition(partition, keys))
        throw Error(Code::kUsage, "partition_spec must be as in dt=20240301/country=EU");
      job_.definition["partition"] = partition;
    }
    // Only a warehouse folder has no definition that says so.
    Setting("hive.connection") ? NoteIdle({"fields_terminated_by"}, "the table's definition says")
                               : ChooseDelimiter();
    NoteIdle({"export_dir"}, "mode 1 reads hive_table");
  }

  void ChooseDelimiter() {
    const std::string delimiter = Text("fields_terminated_by");
    if (!delimiter.empty()) sqoop::ParseDelimiter("fields_terminated_by", delimiter);
    SetFlag("fields-terminated-by", "fields_terminated_by", delimiter);
  }

  /// The defaults are those of the folders that Hive writes.
  void ReadFolder() {
    arguments_.flags["export-dir"] = Required("export_dir");
    ChooseDelimiter();
    if (!arguments_.Has("mysql-delimiters"))
      arguments_.flags.try_emplace("fields-terminated-by", "\\001");
    arguments_.flags.try_emplace("input-null-string", "\\N");
    arguments_.flags.try_emplace("input-null-non-string", "\\N");
    NoteIdle({"hive_table", "partition_spec"}, "mode 2 reads export_dir");
  }

  void ChooseMode() {
    const std::string mode = Text("db_update_mode");
    if (!mode.empty() && mode != "allowinsert" && mode != "updateonly")
      throw Error(Code::kUsage, "db_update_mode must be allowinsert or updateonly, or be left out");
    if (mode.empty()) return NoteKeys();
    SetFlag("update-key", "db_update_keys",
            Substitute(Join(ItemsOf(command_, "db_update_keys"), ","), macros_));
    if (arguments_.Has("update-key")) return SetFlag("update-mode", "db_update_mode", mode);
    if (mode == "updateonly")
      throw Error(Code::kUsage, "db_update_keys is required with updateonly");
    job_.definition["mode"] = "upsert";
  }

  void NoteKeys() {
    if (!ItemsOf(command_, "db_update_keys").empty())
      job_.notes.emplace_back(
          "no effect: db_update_keys; without db_update_mode, rows are appended");
  }

  void ChooseRun(const Caller& caller) {
    constexpr int64_t kMostRetries = 3;
    Json& definition = job_.definition;
    definition["tags"] = ItemsOf(command_, "tags");
    definition["retry"] = CountOf(command_, "retry", 0);
    if (definition["retry"] > kMostRetries)
      throw Error(Code::kUsage, "retry must be from 0 to {}", kMostRetries);
    const auto set_duration = [&](const std::string& field, int64_t usual, int64_t most,
                                  char unit) {
      const int64_t count = CountOf(command_, field, usual);
      if (count > most || (count == 0 && field == "timeout"))
        throw Error(Code::kUsage, "{} is out of range: it can be up to {}", field, most);
      definition[ReplaceAll(field, "_", "-")] = fmt::format("{}{}", count, unit);
    };
    constexpr int64_t kMostSeconds = INT32_MAX / 1000;
    set_duration("timeout", kUsualTimeout, kMostSeconds, 's');
    if (command_.contains("retry_delay")) set_duration("retry_delay", 0, kMostSeconds / 60, 'm');

    if (FlagOf(command_, "use_customer_cluster")) {
      const std::string label = Required("customer_cluster_label");
      if (!Setting(cluster::MasterSetting(label)))
        throw Error(Code::kUsage, "customer_cluster_label: there is no cluster {}", Quoted(label));
      definition["cluster"] = label;
    } else {
      NoteIdle({"customer_cluster_label"}, "use_customer_cluster is not set");
    }
    if (!FlagOf(command_, "can_notify")) return;
    if (web::IsMailAddress(caller.name())) {
      definition["notify"] = {{"success", caller.name()}, {"failure", caller.name()}};
    } else {
      job_.notes.emplace_back("no effect: can_notify; the user's name is no mail address");
    }
  }

  const Json& command_;
  const Json& macros_;
  sqoop::Arguments arguments_;
  CommandJob job_ = {Json::object()};
};

}  // namespace

void CheckCommand(const Json& command) {
  if (RequiredText(command, "command_type") != "DbExportCommand")
    throw Error(Code::kUsage, "command_type must be DbExportCommand");
  RequireOnly(command,
              {"command_type",
               "mode",
               "schema",
               "hive_table",
               "partition_spec",
               "export_dir",
               "fields_terminated_by",
               "dbtap_id",
               "db_table",
               "db_update_mode",
               "db_update_keys",
               "additional_options",
               "retry",
               "retry_delay",
               "timeout",
               "name",
               "tags",
               "macros",
               "use_customer_cluster",
               "customer_cluster_label",
               "label",
               "can_notify",
               "print_logs",
               "print_logs_live"},
              "a DbExportCommand");
  TextOf(command, "label");
  const std::string name = TextOf(command, "name");
  CheckLength(name, "name");
  if (name.find_first_of("&<>\"'") != std::string::npos)
    throw Error(Code::kUsage, "name can have none of & < > \" '");
  for (const std::string& tag : ItemsOf(command, "tags")) CheckLength(tag, "each of tags");
}

CommandJob TranslateCommand(Catalog& catalog, const Caller& caller, const Json& command,
                            const Json& macros) {
  return Translator(command, macros).Run(catalog, caller);
}

}  // namespace wharf::qubole
