#include "jobs/workbook_run.h"

#include <fcntl.h>

#include "base/random_id.h"
#include "base/terminal_text.h"
#include "jobs/sheet_maker.h"

namespace wharf {
namespace {

namespace fs = std::filesystem;
using Sheet = SheetMaker::Sheet;

/// Enters what one run has made into the catalog.
struct Recorder {
  Catalog& catalog;
  Object object;
  Json run;
  std::map<std::string, Sheet> made;
  Json sheets = SheetsOf(object);

  void operator()() const {
    catalog.Change("INSERT INTO results (run, object, made_at) VALUES (?, ?, ?)",
                   {run["id"], object.id, NowMillis()});
    for (const Json& series :
         catalog.Rows("SELECT sheet FROM series WHERE object = ?", {object.id})) {
      if (!GoesOn(series["sheet"])) Forget(series["sheet"]);
    }
    for (const auto& [name, sheet] : made) {
      const bool is_kept = FlagOf(sheets[name], "keep");
      if (sheet.is_incremental) {
        AddIncrement(name, sheet, is_kept || sheet.is_read_whole);
      } else if (is_kept) {
        AddPart(name, sheet.made, 0);
      }
    }
  }

  /// One that this run has not needed keeps its increments, unless the run starts all over.
  bool GoesOn(const std::string& name) const {
    if (const auto found = made.find(name); found != made.end())
      return !found->second.series.is_null();
    return sheets.contains(name) && IsIncremental(sheets[name]) &&
           !FlagOf(StoredJson(run["arguments"]), "reset");
  }

  void Forget(const std::string& name) const {
    catalog.Change("DELETE FROM series WHERE object = ? AND sheet = ?", {object.id, name});
    catalog.Change("DELETE FROM marks WHERE object = ? AND sheet = ?", {object.id, name});
    catalog.Change("DELETE FROM parts WHERE object = ? AND sheet = ? AND number > 0",
                   {object.id, name});
  }

  void AddPart(const std::string& name, const StoredPart& part, int64_t number) const {
    catalog.Change("INSERT INTO parts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
                   {object.id, name, run["id"], number, run["started_at"],
                    fs::path(part.file).lexically_relative(DataFolder(catalog, object.id)).string(),
                    part.rows, part.columns});
  }

  void AddIncrement(const std::string& name, const Sheet& sheet, bool is_stored) const {
    const bool adds = sheet.made.rows > 0;
    const int64_t number = CountOf(sheet.series, "last_number", 0) + static_cast<int64_t>(adds);
    if (adds && is_stored) AddPart(name, sheet.made, number);
    // Types that are inferred from no rows say nothing.
    const bool keeps_columns = !adds && !sheet.series.is_null();
    catalog.Change(
        "INSERT INTO series (object, sheet, epoch, identity, position, columns, last_number, "
        "last_run, is_read_whole, has_gaps) VALUES (?, ?, ?, ?, ?5, ?6, ?7, ?8, ?9, ?10) "
        "ON CONFLICT DO UPDATE SET identity = ?4, position = ?5, columns = ?6, last_number = ?7, "
        "last_run = ?8, is_read_whole = ?9, has_gaps = has_gaps OR ?10",
        {object.id, name, RandomId(), SheetMaker::IdentityOf(catalog, sheets[name]), sheet.position,
         keeps_columns ? sheet.series["columns"] : sheet.made.columns, number, run["id"],
         sheet.is_read_whole, adds && !is_stored});
    if (!sheet.mark.empty())
      catalog.Change("REPLACE INTO marks VALUES (?, ?, ?, ?, ?, '')", sheet.mark);
  }
};

}  // namespace

Ending RunWorkbook(RunContext& context) {
  const auto start = std::chrono::steady_clock::now();
  Catalog& catalog = context.catalog;
  const fs::path folder =
      DataFolder(catalog, context.object.id) / fmt::format("{}-{}", context.id(), RandomId());
  fs::create_directories(folder);
  fs::remove(PathOf(catalog, context.object.id, context.id(), RunFile::kRejects));
  SheetMaker maker(context, folder);
  const Json sheets = SheetsOf(context.object);
  for (const auto& sheet : sheets.items()) {
    if (FlagOf(sheet.value(), "keep")) maker.Make(sheet.key());
  }
  if (maker.made().empty())
    throw Error(Code::kUsage, "it keeps no sheet, so a run would store nothing")
        .Hint("give a sheet keep: true");

  Report report;
  Json described = Json::array();
  for (const auto& [name, sheet] : maker.made()) {
    const bool is_kept = FlagOf(sheets[name], "keep");
    if (is_kept || sheet.is_read_whole) File::Open(sheet.made.file, O_RDONLY).Sync();
    report.rows.written += is_kept ? sheet.made.rows : 0;
    report.rows.rejected += sheet.counts.rejected;
    report.notes.append_range(sheet.notes);
    if (sheet.made.file.empty()) continue;
    described.push_back({{"name", name},
                         {"rows", sheet.made.rows},
                         {"rejected", sheet.counts.rejected},
                         {"kept", is_kept},
                         {"incremental", sheet.is_incremental}});
    context.Log(
        LogLevel::kInfo,
        fmt::format("{}: {}{}{}.", name.empty() ? context.object.name() : name,
                    Counted(sheet.made.rows, sheet.is_incremental ? "new row" : "row"),
                    is_kept ? ", kept" : "",
                    sheet.counts.rejected == 0
                        ? ""
                        : fmt::format("; {} rejected", FormatCount(sheet.counts.rejected))));
  }
  for (const std::string& note : report.notes)
    context.Log(LogLevel::kInfo, "note: " + Printable(note));
  for (fs::path path = folder; path != catalog.home().parent_path(); path = path.parent_path())
    File::Open(path, O_RDONLY).Sync();
  report.rows.read = report.rows.written + report.rows.rejected;
  report.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  Ending ending = {Json::parse(report.ToJson()), false,
                   Recorder{catalog, context.object, context.run, maker.made()}};
  ending.report["sheets"] = std::move(described);
  return ending;
}

}  // namespace wharf
