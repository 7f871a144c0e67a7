#pragma once

// What the fields of a definition mean. docs/jobs.md and docs/workbooks.md describe them.

#include "catalog/objects.h"
#include "engine/request.h"
#include "jobs/cron.h"

namespace wharf {

/// Throws `Code::kUsage` for a field that is unknown or wrong by itself. It takes the form that
/// users write.
void CheckDefinition(ObjectKind kind, const Json& definition);

/// The sheets of a workbook by name. An upload, import or link is one kept sheet without a name.
Json SheetsOf(const Object& object);
/// The field that says where a sheet's rows come from: "sql", "link", "upload", "import",
/// "connection", "sheet", or for a sheet without a name "source" or "file".
std::string OriginField(const Json& sheet);

enum class Intake : uint8_t { kInactive, kOnlyNew, kAdvanced };
Intake IntakeOf(const Json& sheet);
/// Each run adds an increment to it.
bool IsIncremental(const Json& sheet);

/// Applies the fields of a job or sheet that are options of the export which it makes.
void ApplyOptions(const Json& fields, ExportRequest& request);
/// Whether a job takes from an incremental sheet only what is new to it.
bool FollowsIncrements(const Json& job);

struct Schedule {
  bool follows_inputs = false;
  std::optional<Cron> cron;
};
Schedule ScheduleOf(const Json& definition);
/// In milliseconds since 1970; null unless its schedule is a cron expression.
Json NextRunAfter(const Json& definition, Time time);

/// How many results it keeps; 0 for a workbook that is export only.
int64_t ResultsKept(const Json& definition);

enum class LogLevel : uint8_t { kError, kInfo, kDebug };
LogLevel LogLevelOf(const Json& definition);

}  // namespace wharf
