#include "jobs/errands.h"

#include "base/private_folder.h"
#include "base/strings.h"
#include "connectors/registry/locations.h"
#include "engine/inspect.h"
#include "engine/slice.h"
#include "jobs/editing.h"
#include "jobs/export_job.h"
#include "jobs/sealing.h"
#include "jobs/sheet_maker.h"

namespace wharf {
namespace {

constexpr uint64_t kSampleRows = 10'000;

uint64_t PageSize(const Json& order) {
  constexpr int64_t kUsual = 100;
  constexpr int64_t kMost = 10'000;
  const int64_t limit = CountOf(order, "limit", kUsual);
  if (limit > kMost) throw Error(Code::kUsage, "limit can be up to {}", kMost);
  return limit;
}

Inspection Show(std::span<const StoredPart> parts, const Json& columns, uint64_t offset,
                uint64_t limit) {
  uint64_t total = 0;
  uint64_t skipped = 0;
  std::vector<StoredPart> needed;
  for (const StoredPart& part : parts) {
    if (total + part.rows > offset && total < offset + limit) {
      if (needed.empty()) skipped = offset - total;
      needed.push_back(part);
    }
    total += part.rows;
  }
  Progress unseen;
  const Connectors connectors = {.open_source = [&](const ExportRequest& /*same*/) {
    return Slice(OpenParts(needed, columns, "the sheet"), skipped, limit);
  }};
  Inspection inspection = Inspect({}, connectors, limit, unseen);
  inspection.rows = total;
  return inspection;
}

/// What the order's `definition` would be if it were saved at its `path`.
Object Drafted(Catalog& catalog, const Caller& caller, ObjectKind kind, const Json& order) {
  const Draft draft = {kind, NormalPath(RequiredText(order, "path")), order["definition"]};
  caller.Require(Right::kEdit, draft.path);
  return Resolved(catalog, caller, draft, ServerBase(catalog));
}

Object Previewed(Catalog& catalog, const Caller& caller, const Json& order) {
  if (!order.contains("definition")) {
    Object object = caller.Load(catalog, CountOf(order, "object", 0), Right::kView);
    // A link's rows are there to be downloaded. Anything else reads with its owner's rights.
    caller.Require(object.kind == ObjectKind::kLink ? Right::kDownload : Right::kRun, object.path);
    return object;
  }
  return Drafted(catalog, caller, ObjectKind::kWorkbook, order);
}

Object OrderedJob(Catalog& catalog, const Caller& caller, const Json& order) {
  if (!order.contains("definition")) {
    Object job = caller.Load(catalog, CountOf(order, "object", 0), Right::kRun);
    if (job.kind != ObjectKind::kJob)
      throw Error(Code::kUsage, "only a job has a dry run").Hint("a sheet has a preview");
    return job;
  }
  Object job = Drafted(catalog, caller, ObjectKind::kJob, order);
  // It goes on from the position of the job that it would replace.
  job.id = FindObjectAt(catalog, job.path).value_or(Object()).id;
  return job;
}

std::string OrderedLocation(Catalog& catalog, const Caller& caller, const Json& order) {
  const Object connection = caller.Load(catalog, CountOf(order, "object", 0), Right::kUse);
  if (connection.kind != ObjectKind::kConnection)
    throw Error(Code::kUsage, "{} is not a connection", connection.path);
  return LocationOf(catalog, connection);
}

}  // namespace

Inspection ReadRows(Catalog& catalog, const Caller& caller, const Json& order) {
  const Object object = caller.Load(catalog, CountOf(order, "object", 0), Right::kView);
  const StoredSheet sheet(catalog, object, KeptSheet(object, TextOf(order, "sheet")));
  const std::vector<StoredPart> parts = sheet.Whole(CountOf(order, "run", 0));
  return Show(parts, parts.empty() ? StoredJson(sheet.series()["columns"]) : parts.back().columns,
              CountOf(order, "offset", 0), PageSize(order));
}

Inspection Preview(Catalog& catalog, const Caller& caller, const Json& order) {
  RunContext context = {catalog, Previewed(catalog, caller, order)};
  const Object& object = context.object;
  if (!object.HasResults() && object.kind != ObjectKind::kLink)
    throw Error(Code::kUsage, "{} is a {}, which has no rows", object.path, KindName(object.kind));
  const std::string name = TextOf(order, "sheet");
  if (!SheetsOf(object).contains(name))
    throw Error(name.empty() ? Code::kUsage : Code::kNotFound, "{} has no sheet {}", object.path,
                Quoted(name));
  const PrivateFolder folder(ScratchFolder(catalog));
  SheetMaker maker(context, folder.path(), kSampleRows);
  const SheetMaker::Sheet& sheet = maker.Make(name);
  Inspection inspection = Show({&sheet.made, 1}, sheet.made.columns, 0, PageSize(order));
  for (const auto& [other, made] : maker.made()) {
    inspection.notes.append_range(made.notes);
    if (made.counts.read >= kSampleRows && !SheetsOf(object)[other].contains("sql"))
      inspection.notes.push_back(
          fmt::format("this preview sees only the first {} rows of {}, so its counts and totals "
                      "are not those of a run",
                      FormatCount(kSampleRows), other.empty() ? object.name() : other));
  }
  return inspection;
}

Ending RehearseJob(Catalog& catalog, const Caller& caller, const Json& order) {
  RunContext context = {catalog, OrderedJob(catalog, caller, order)};
  return RunExportJob(context);
}

Json CheckMapping(Catalog& catalog, const Caller& caller, const Json& order) {
  RunContext context = {catalog, OrderedJob(catalog, caller, order)};
  return {{"items", InvalidCellsOf(context, PageSize(order))}};
}

void TestConnection(Catalog& catalog, const Caller& caller, const Json& order) {
  Probe(OrderedLocation(catalog, caller, order));
}

Json ListTables(Catalog& catalog, const Caller& caller, const Json& order) {
  return TablesAt(OrderedLocation(catalog, caller, order));
}

}  // namespace wharf
