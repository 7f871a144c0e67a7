#include "jobs/export_job.h"

#include "connectors/registry/locations.h"
#include "engine/export.h"
#include "engine/invalid_cells.h"
#include "engine/summary.h"
#include "jobs/binding.h"

namespace wharf {
namespace {

namespace fs = std::filesystem;

class ExportJob {
 public:
  explicit ExportJob(RunContext& context)
      : context_(context),
        catalog_(context.catalog),
        job_(context.object),
        binding_(catalog_),
        request_(binding_.request) {
    ActAsOwnerOf(catalog_, job_);
    const Json& definition = job_.definition;
    ApplyOptions(definition, request_);
    binding_.SetSource(job_, "source", definition["source"]);
    binding_.SetTarget(job_, "target", definition["target"]);
    for (const char* folder : {"location", "staging"}) {
      std::string table;
      if (definition.contains(folder))
        binding_.Set(folder, LocationAt(catalog_, job_, folder, definition[folder], table));
    }
    request_.dry_run = context.run.is_null();
    request_.now = std::chrono::system_clock::to_time_t(CurrentTime());
    if (!assumption_.empty() && KeepsOwnDoubts(request_.target))
      binding_.Set("assume", assumption_);
  }

  Ending Run() {
    if (binding_.stored != nullptr) {
      if (const std::string why_not = ChooseRows(*binding_.stored); !why_not.empty())
        return WithoutExport(why_not);
    }
    if (request_.IsIncremental()) {
      // It outlasts a change of the job's ends and filters, which the usual name would not.
      if (request_.follows_increments && request_.position_name.empty())
        request_.position_name = fmt::format("job-{}-{}", job_.id, catalog_.Fact("identity"));
      if (FlagOf(context_.arguments(), "reset")) binding_.Set("reset", "true");
    }
    const bool keeps_rejects = request_.rejects.empty() && !request_.dry_run;
    if (keeps_rejects)
      request_.rejects = PathOf(catalog_, job_.id, context_.id(), RunFile::kRejects);
    context_.progress.before_commit = [&] {
      catalog_.Change("UPDATE runs SET is_committing = 1 WHERE id = ?", {context_.id()});
    };

    Report report = RunExport(request_, binding_.connectors, context_.progress);
    if (keeps_rejects) GatherRejects(report);
    context_.Log(LogLevel::kDebug, DescribePlans(report));
    context_.Log(report.error ? LogLevel::kError : LogLevel::kInfo, DescribeReport(report));
    return {Json::parse(report.ToJson()), report.ExitStatus() == 3, Record(),
            DescribePlans(report) + DescribeReport(report)};
  }

  Json InvalidCells(uint64_t rows) const {
    Json cells = Json::array();
    for (const auto& [row, column, reason] : FindInvalidCells(request_, binding_.connectors, rows))
      cells.push_back({{"row", row}, {"column", column}, {"reason", reason}});
    return cells;
  }

 private:
  /// Returns why there is nothing to export, if so.
  std::string ChooseRows(const StoredSheet& sheet) {
    const Json next = catalog_.Row(
        "SELECT result, is_in_doubt FROM deliveries WHERE job = ? ORDER BY result LIMIT 1",
        {job_.id});
    const bool is_export_only = ResultsKept(sheet.object().definition) == 0;
    if (!sheet.series().is_null()) {
      delivered_ = CountOf(sheet.series(), "last_run", 0);
      if (FollowsIncrements(job_.definition)) {
        FollowIncrements(sheet);
      } else {
        // If it comes to append, the target's rows are then known to be its own.
        mark_ = {job_.id, sheet.series()["epoch"], 0, Aim()};
      }
      return "";
    }
    if (!is_export_only) return "";
    if (next.is_null())
      return MemberOf(context_.run, "cause") == "trigger" ? "every result has been exported" : "";
    delivered_ = next["result"];
    if (catalog_.Number(
            "SELECT count(*) FROM parts WHERE object = ? AND sheet = ? AND number = 0 AND run = ?",
            {sheet.object().id, sheet.sheet(), delivered_}) == 0)
      return fmt::format("the result of run {} does not have that sheet", delivered_);
    const bool could_double = request_.mode == Mode::kAppend && !request_.IsIncremental() &&
                              !KeepsOwnDoubts(request_.target);
    if (next["is_in_doubt"] != 0 && could_double && assumption_ != "lost") {
      if (assumption_ == "arrived")
        return fmt::format("the result of run {} is taken to have arrived", delivered_);
      throw Error(
          Code::kRefused,
          "the result of run {} may have arrived already, so appending it could double its rows",
          delivered_)
          .Hint("look at the target, and run the job with --assume arrived or --assume lost");
    }
    binding_.connectors.open_source = [&sheet, run = delivered_](const ExportRequest& /*same*/) {
      return sheet.Open(sheet.Whole(run));
    };
    return "";
  }

  Json Aim() const { return {job_.definition["target"], request_.table}; }

  void FollowIncrements(const StoredSheet& sheet) {
    const Json aim = Aim();
    const Json mark =
        catalog_.Row("SELECT number FROM marks WHERE object = ? AND epoch = ? AND aim = ?",
                     {job_.id, sheet.series()["epoch"], aim});
    // The position that counts is in the target. Until there can be one, rows there are not this
    // job's.
    if (mark.is_null()) request_.start_at = "0";
    if (mark.is_null() && sheet.series()["has_gaps"] != 0)
      context_.Log(LogLevel::kInfo,
                   "note: the sheet's earliest increments were deleted before this job began");
    const int64_t last =
        sheet.Admitted({CountOf(mark, "number", 0)}, std::exchange(request_.when, ""), request_)
            .number;
    request_.follows_increments = true;
    binding_.connectors.open_source = [&sheet, last](const ExportRequest& /*same*/) {
      return sheet.OpenIncrements(last);
    };
    mark_ = {job_.id, sheet.series()["epoch"], last, aim};
  }

  /// With `tables`, each table has left a file of its own.
  void GatherRejects(Report& report) const {
    for (Report& table : report.tables) {
      if (table.rejects_file.empty()) continue;
      try {
        AppendAndRemove(table.rejects_file, request_.rejects);
      } catch (const Error& error) {
        // The rows are committed, so this is no failure of the run.
        report.notes.push_back(
            fmt::format("some rejected rows stay in {}: {}", table.rejects_file, error.what()));
      }
      table.rejects_file.clear();
    }
    std::error_code absent;
    if (fs::file_size(request_.rejects, absent) == 0) fs::remove(request_.rejects);
    report.rejects_file.clear();
  }

  Ending WithoutExport(const std::string& why) {
    context_.Log(LogLevel::kInfo, "Nothing to export: " + why + ".");
    return {Json::parse(Report{.notes = {why}}.ToJson()), false, Record()};
  }

  std::function<void()> Record() const {
    return [&catalog = catalog_, job = job_.id, delivered = delivered_, mark = mark_,
            run = context_.run] {
      if (!mark.empty()) catalog.Change("REPLACE INTO marks VALUES (?, '', ?, ?, 0, ?)", mark);
      catalog.Change(
          "UPDATE results SET was_exported = 1 WHERE run IN (SELECT result FROM deliveries WHERE "
          "job = ? AND result <= ?)",
          {job, delivered});
      catalog.Change("DELETE FROM deliveries WHERE job = ? AND result <= ?", {job, delivered});
      if (delivered != 0 &&
          catalog.Number("SELECT count(*) FROM deliveries WHERE job = ?", {job}) > 0)
        Enqueue(catalog, job,
                {.cause = "trigger",
                 .host = TextOf(run, "host"),
                 .origin = CountOf(run, "origin", run["id"])});
    };
  }

  RunContext& context_;
  Catalog& catalog_;
  const Object& job_;
  Binding binding_;
  ExportRequest& request_;
  std::string assumption_ = TextOf(context_.arguments(), "assume");
  /// The workbook's run up to which its results are then exported.
  int64_t delivered_ = 0;
  Catalog::Values mark_;
};

}  // namespace

Ending RunExportJob(RunContext& context) { return ExportJob(context).Run(); }

Json InvalidCellsOf(RunContext& context, uint64_t rows) {
  return ExportJob(context).InvalidCells(rows);
}

}  // namespace wharf
