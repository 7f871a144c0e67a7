#include "jobs/definition.h"

#include <algorithm>
#include <array>
#include <set>

#include "base/secrets.h"
#include "base/strings.h"
#include "base/units.h"
#include "connectors/web/mail.h"
#include "engine/options.h"
#include "engine/request_rules.h"
#include "engine/when.h"

namespace wharf {
namespace {

using Names = std::initializer_list<std::string_view>;

const Names kOrigins = {"sql", "link", "upload", "import", "connection", "source", "file", "sheet"};
const Names kRunFields = {"description", "tags", "schedule", "notify", "properties", "log-level"};
const Names kRunOptions = {"retry", "retry-delay", "timeout"};
/// Beside those that say how to read a source.
const Names kLoadOptions = {"on-invalid", "max-rejects", "round"};
const Names kTrackOptions = {"track", "start-at", "when"};
/// They are given with one run.
const Names kRunArguments = {"dry-run", "reset", "assume"};

bool Has(Names names, std::string_view name) { return std::ranges::contains(names, name); }

bool ConcernsSource(std::string_view name) {
  return std::ranges::any_of(OptionGroups(), [&](const OptionGroup& group) {
    return group.concerns_source && std::ranges::contains(group.options, name, &Option::name);
  });
}

bool IsFieldOf(ObjectKind kind, const std::string& name) {
  if (name == "description") return true;
  const bool is_of_runs = Has(kRunFields, name) || Has(kRunOptions, name);
  switch (kind) {
    case ObjectKind::kFolder:
      return false;
    case ObjectKind::kConnection:
      return Has({"id", "url", "user", "password", "token-name", "token"}, name);
    case ObjectKind::kUpload:
      return name == "file" || ConcernsSource(name) || Has(kLoadOptions, name);
    case ObjectKind::kLink:
      return name == "source" || ConcernsSource(name);
    case ObjectKind::kImport:
      return Has({"source", "retention"}, name) || is_of_runs || ConcernsSource(name) ||
             Has(kLoadOptions, name) || Has(kTrackOptions, name);
    case ObjectKind::kWorkbook:
      return is_of_runs || Has({"sheets", "retention", "time-zone", "memory", "threads"}, name);
    case ObjectKind::kJob:
      break;
  }
  return is_of_runs || Has({"source", "target"}, name) ||
         (FindOption(name) != nullptr && !Has(kRunArguments, name));
}

bool IsFieldOfSheet(const std::string& origin, const std::string& name) {
  if (name == origin || name == "keep" || name == "description") return true;
  if (origin == "sql") return name == "incremental";
  if (ConcernsSource(name) || Has(kLoadOptions, name)) return true;
  if (origin == "link" || origin == "connection")
    return Has(kTrackOptions, name) || (origin == "connection" && Has({"table", "schema"}, name));
  return origin != "upload" && Has({"incremental", "when"}, name);
}

void RefuseUnknown(const Json& fields, std::string_view what,
                   const std::function<bool(const std::string&)>& is_known) {
  if (!fields.is_object()) throw Error(Code::kUsage, "{} must have named fields", what);
  for (const auto& field : fields.items()) {
    if (is_known(field.key())) continue;
    const std::string dashed = ReplaceAll(field.key(), "_", "-");
    throw Error(Code::kUsage, "{} has no field {}", what, Quoted(MaskSecrets(field.key())))
        .Hint(is_known(dashed) ? "write " + dashed : "");
  }
}

/// Whether the field of a job or sheet is an option of the export that it makes, as it is.
bool IsPlainOption(const Json& fields, const std::string& field) {
  if (FindOption(field) == nullptr || field == OriginField(fields) || field == "location" ||
      field == "staging")
    return false;
  // A job passes everything on; other definitions have their own meanings for these.
  if (fields.contains("target")) return true;
  return field != "table" && field != "retention" && (field != "when" || fields.contains("track"));
}

/// The values of an option: one, a list, or for `rename` and `type` a map.
std::vector<std::string> ValuesOf(const Json& fields, const Option& option) {
  const std::string name(option.name);
  const Json& value = fields[name];
  if (option.arity == Option::Arity::kFlag) return {FlagOf(fields, name) ? "true" : "false"};
  // To YAML, the policy's name is no text.
  if (value.is_null() && name == "on-invalid") return {"null"};
  if (value.is_structured() && option.arity != Option::Arity::kRepeated)
    throw Error(Code::kUsage, "{} takes one value", name);
  if (!value.is_object()) {
    std::vector<std::string> texts = TextsOf(fields, name);
    // An item of a list is one name, whatever it holds.
    if (value.is_array() && option.placeholder == "A,B") {
      for (std::string& text : texts) text = Enclose(text, '"');
    }
    return texts;
  }
  std::vector<std::string> pairs;
  for (const auto& pair : value.items()) {
    const std::string text = ScalarText(pair.value(), name);
    pairs.push_back(name == "input-date-pattern"
                        ? pair.key() + "=" + text
                        : Enclose(pair.key(), '"') + "=" +
                              (name == "rename" ? Enclose(text, '"') : text));
  }
  return pairs;
}

void CheckOptions(const Json& fields) {
  for (const auto& field : fields.items()) {
    if (field.key().starts_with("null") && field.value().is_null())
      throw Error(Code::kUsage, "{} has no value", field.key())
          .Hint("to YAML, NULL is text only in quotes");
  }
  ExportRequest request;
  ApplyOptions(fields, request);
  // Whether these have what they need depends on the source.
  if (!request.when.empty()) WhenAsSql(std::exchange(request.when, ""), 0);
  if (!request.IsIncremental()) request.position_name = request.state_table = "";
  Completed(request);
}

void CheckSheet(const Json& sheet) {
  const std::string origin = OriginField(sheet);
  if (origin.empty() || origin == "source" || origin == "file")
    throw Error(Code::kUsage,
                "a sheet needs one of sql, link, upload, import, connection and sheet");
  RefuseUnknown(sheet, "a sheet with " + origin, std::bind_front(IsFieldOfSheet, origin));
  RequiredText(sheet, origin);
  FlagOf(sheet, "keep");
  TextOf(sheet, "description");
  TextOf(sheet, "table");
  TextOf(sheet, "schema");
  CheckOptions(sheet);
  const bool is_advanced = IntakeOf(sheet) == Intake::kAdvanced;
  if (is_advanced) WhenAsSql(RequiredText(sheet, "when"), 0);
  if (!is_advanced && sheet.contains("when") && !sheet.contains("track"))
    throw Error(Code::kUsage, "when needs incremental: advanced, or track");
}

void CheckSheets(const Json& sheets) {
  constexpr size_t kMostSheets = 1000;
  if (!sheets.is_object() || sheets.size() > kMostSheets)
    throw Error(Code::kUsage, "sheets must have up to {} sheets, by name", kMostSheets);
  std::set<std::string> names;
  for (const auto& sheet : sheets.items()) {
    CheckName(sheet.key());
    if (!names.insert(LowerAscii(sheet.key())).second)
      throw Error(Code::kUsage, "two sheets are called {}, which SQL cannot tell apart",
                  Quoted(sheet.key()));
    Within("sheet " + sheet.key(), [&] { CheckSheet(sheet.value()); });
  }
}

void CheckNotify(const Json& notify) {
  RequireOnly(notify, {"success", "failure"}, "notify");
  for (const char* outcome : {"success", "failure"}) {
    for (const std::string& to : TextsOf(notify, outcome)) {
      if (web::IsMailAddress(to) || to.starts_with('@') || to.starts_with("https://") ||
          to.starts_with("http://") || to.starts_with("${"))
        continue;
      throw Error(Code::kUsage, "notify takes mail addresses, URLs and @connections, not {}",
                  Quoted(MaskSecrets(to)));
    }
  }
}

void CheckProperties(const Json& properties) {
  if (!properties.is_object()) throw Error(Code::kUsage, "properties must have named fields");
  for (const auto& property : properties.items()) {
    ScalarText(property.value(), property.key());
    if (Has({"server", "mail", "clusters", "runs", "hive"},
            property.key().substr(0, property.key().find('.'))))
      throw Error(Code::kUsage, "the setting {} can be made only in wharf.toml",
                  Quoted(property.key()));
  }
}

}  // namespace

void CheckDefinition(ObjectKind kind, const Json& definition) {
  RefuseUnknown(definition, fmt::format("the {}", KindName(kind)),
                std::bind_front(IsFieldOf, kind));
  TextOf(definition, "description");
  if (kind == ObjectKind::kConnection) {
    RequiredText(definition, "url");
    if (CountOf(definition, "id", 1) == 0) throw Error(Code::kUsage, "id counts from 1");
    for (const auto& field : definition.items()) ScalarText(field.value(), field.key());
    if (definition.contains("token") != definition.contains("token-name") ||
        (definition.contains("token") && definition.contains("password")))
      throw Error(Code::kUsage, "give token with token-name, or password");
    return;
  }
  if (IsFieldOf(kind, "source")) RequiredText(definition, "source");
  if (kind == ObjectKind::kUpload) RequiredText(definition, "file");
  if (kind == ObjectKind::kJob) RequiredText(definition, "target");
  if (kind == ObjectKind::kWorkbook) CheckSheets(MemberOf(definition, "sheets"));
  CheckOptions(definition);
  ScheduleOf(definition);
  LogLevelOf(definition);
  TextsOf(definition, "tags");
  if (kind != ObjectKind::kJob && ResultsKept(definition) == 0 && kind != ObjectKind::kWorkbook)
    throw Error(Code::kUsage, "only a workbook can be export only");
  if (definition.contains("notify")) CheckNotify(definition["notify"]);
  if (definition.contains("properties")) CheckProperties(definition["properties"]);
}

Json SheetsOf(const Object& object) {
  if (object.kind == ObjectKind::kWorkbook)
    return object.definition.value("sheets", Json::object());
  Json sheet = object.definition;
  sheet["keep"] = true;
  return {{"", sheet}};
}

std::string OriginField(const Json& sheet) {
  const auto* const found =
      std::ranges::find_if(kOrigins, [&](std::string_view name) { return sheet.contains(name); });
  return found == kOrigins.end() ? "" : std::string(*found);
}

Intake IntakeOf(const Json& sheet) {
  const std::string mode = ReplaceAll(TextOf(sheet, "incremental", "inactive"), " ", "-");
  if (mode == "inactive") return Intake::kInactive;
  if (mode == "only-new-data" || mode == "only-new") return Intake::kOnlyNew;
  if (mode == "advanced" && !sheet.contains("sql")) return Intake::kAdvanced;
  throw Error(Code::kUsage,
              "incremental takes inactive, only-new-data or, without sql, advanced; not {}",
              Quoted(mode));
}

bool IsIncremental(const Json& sheet) {
  return sheet.contains("track") || IntakeOf(sheet) != Intake::kInactive;
}

void ApplyOptions(const Json& fields, ExportRequest& request) {
  for (const auto& field : fields.items()) {
    if (!IsPlainOption(fields, field.key())) continue;
    const Option& option = *FindOption(field.key());
    for (const std::string& value : ValuesOf(fields, option)) option.Apply(request, value);
  }
}

bool FollowsIncrements(const Json& job) {
  ExportRequest request;
  ApplyOptions(job, request);
  return !request.IsIncremental() && !request.RemovesRows() && request.mode != Mode::kRecreate;
}

Schedule ScheduleOf(const Json& definition) {
  const Json& schedule = MemberOf(definition, "schedule");
  if (schedule.is_object()) {
    RequireOnly(schedule, {"cron", "zone"}, "schedule");
    return {.cron = Cron(RequiredText(schedule, "cron"), TextOf(schedule, "zone", "UTC"))};
  }
  const std::string text = TextOf(definition, "schedule", "manual");
  if (text == "manual") return {};
  if (text == "after-workbook" || text == "after-inputs") return {.follows_inputs = true};
  return {.cron = Cron(text, "UTC")};
}

Json NextRunAfter(const Json& definition, Time time) {
  const std::optional<Cron> cron = ScheduleOf(definition).cron;
  if (!cron) return nullptr;
  return Time(cron->Next(std::chrono::floor<std::chrono::seconds>(time)))
      .time_since_epoch()
      .count();
}

int64_t ResultsKept(const Json& definition) {
  constexpr uint64_t kMost = 100'000;
  const Json& retention = MemberOf(definition, "retention");
  std::string text =
      retention.is_object() ? TextOf(retention, "last") : TextOf(definition, "retention", "latest");
  if (text == "latest") return 1;
  if (text == "export-only") return 0;
  if (text.starts_with("last ") || text.starts_with("last-"))
    text.erase(0, text.find_first_of(" -") + 1);
  const uint64_t count = ParseCount(text).value_or(0);
  if (count == 0 || count > kMost)
    throw Error(Code::kUsage, "retention takes latest, a count of results, or export-only");
  return static_cast<int64_t>(count);
}

LogLevel LogLevelOf(const Json& definition) {
  const std::string level = TextOf(definition, "log-level", "info");
  if (level == "error") return LogLevel::kError;
  if (level == "info") return LogLevel::kInfo;
  if (level == "debug") return LogLevel::kDebug;
  throw Error(Code::kUsage, "log-level takes error, info or debug");
}

}  // namespace wharf
